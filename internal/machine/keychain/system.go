package keychain

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"time"

	"fruxon/internal/exitcode"
	"fruxon/internal/machine/nodbus"
)

const defaultTimeLimit = 10 * time.Second

var errNoSystemStore = errors.New("the system has no keychain")

// systemStore reaches the operating system's keychain through a helper
// process, because a call that waits on a dialog or a bus cannot be cancelled.
type systemStore struct {
	home string
}

func (s systemStore) get(ctx context.Context, account string) (string, bool, error) {
	reply, err := ask(ctx, helperRequest{Operation: getItem, Key: s.key(account)})
	return string(reply.Value), reply.Found, err
}

func (s systemStore) set(ctx context.Context, account, value string) error {
	_, err := ask(ctx, helperRequest{Operation: setItem, Key: s.key(account), Value: []byte(value)})
	return err
}

func (s systemStore) delete(ctx context.Context, account string) error {
	_, err := ask(ctx, helperRequest{Operation: deleteItem, Key: s.key(account)})
	return err
}

// key repeats the service, as a Secret Service item is labelled with
// its key alone. The digest keeps a scratch home away from the real one's items.
func (s systemStore) key(account string) string {
	digest := sha256.Sum256([]byte(s.home))
	return fmt.Sprintf("%s/%x/%s", Service, digest[:4], account)
}

func ask(ctx context.Context, request helperRequest) (helperReply, error) {
	limit, err := timeLimit()
	if err != nil {
		return helperReply{}, err
	}
	request.TimeLimit = limit
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	reply, err := callHelper(limited, request)
	switch {
	case err != nil && ctx.Err() != nil:
		return helperReply{}, exitcode.From(ctx.Err())
	case err != nil && limited.Err() != nil:
		return helperReply{}, systemFailure(fmt.Sprintf("did not answer within %s", limit)).AsRetryable()
	case err != nil:
		return helperReply{}, systemFailure("could not be asked: " + err.Error())
	case reply.NoStore:
		return helperReply{}, errNoSystemStore
	case reply.Failure != "":
		return helperReply{}, systemFailure("failed: " + reply.Failure)
	}
	return reply, nil
}

// callHelper sends the request on stdin, so that no secret shows in a process list.
func callHelper(ctx context.Context, request helperRequest) (reply helperReply, err error) {
	self, err := os.Executable()
	if err != nil {
		return reply, err
	}
	input, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	helper := exec.CommandContext(ctx, self, nodbus.HelperArgument)
	helper.Stdin = bytes.NewReader(input)
	helper.WaitDelay = time.Second
	output, err := helperOutput(helper)
	if err != nil {
		return reply, err
	}
	err = json.Unmarshal(output, &reply)
	return reply, err
}

func timeLimit() (time.Duration, error) {
	setting := os.Getenv(timeoutVariable)
	if setting == "" && runtime.GOOS == "darwin" {
		return dialogTimeLimit, nil
	}
	if setting == "" {
		return defaultTimeLimit, nil
	}
	limit, err := time.ParseDuration(setting)
	if err != nil || limit <= 0 {
		return 0, exitcode.New(exitcode.Validation, "invalid_environment", "%s is %q, which is not a positive duration.", timeoutVariable, setting).
			WithHint("Write it like 30s, or unset it.")
	}
	return limit, nil
}

func systemFailure(what string) *exitcode.Error {
	return exitcode.New(exitcode.Auth, ReasonUnavailable, "The system keychain (%s) %s.", systemStoreTitle, what).
		WithHint("Unlock it and try again, or use the encrypted file store: set %s=file and %s.", backendVariable, passwordVariable)
}
