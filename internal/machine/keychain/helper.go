package keychain

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/99designs/keyring"

	"fruxon/internal/exitcode"
	"fruxon/internal/machine/nodbus"
)

type operation string

const (
	getItem    operation = "get"
	setItem    operation = "set"
	deleteItem operation = "delete"
)

type helperRequest struct {
	Operation operation     `json:"operation"`
	Key       string        `json:"key"`
	Value     []byte        `json:"value,omitempty"`
	TimeLimit time.Duration `json:"timeLimit"`
}

type helperReply struct {
	Value   []byte `json:"value,omitempty"`
	Found   bool   `json:"found,omitempty"`
	NoStore bool   `json:"noStore,omitempty"`
	Failure string `json:"failure,omitempty"`
}

// RunHelper serves one keychain request if this process was started for that.
// main calls it with os.Args[1:] right after nodbus.Restore, and exits with
// the code if the arguments were handled.
func RunHelper(args []string) (exit int, handled bool) {
	if len(args) != 1 || args[0] != nodbus.HelperArgument {
		return 0, false
	}
	var request helperRequest
	if err := json.NewDecoder(os.Stdin).Decode(&request); err != nil {
		return int(exitcode.Usage), true
	}
	replies := make(chan helperReply, 1)
	go func() { replies <- serve(request) }()
	select {
	case reply := <-replies:
		if err := json.NewEncoder(os.Stdout).Encode(reply); err == nil {
			return int(exitcode.OK), true
		}
	case <-time.After(request.TimeLimit): // The parent that should have killed us is gone.
	}
	return int(exitcode.Generic), true
}

func serve(request helperRequest) helperReply {
	var item keyring.Item
	ring, err := openSystemRing()
	if runtime.GOOS == "darwin" {
		ring = macKeychain{ring}
	}
	if err == nil {
		item, err = perform(ring, request)
	}
	switch {
	case err == nil:
		return helperReply{Value: item.Data, Found: true}
	case errors.Is(err, keyring.ErrKeyNotFound):
		return helperReply{}
	case errors.Is(err, errNoSystemStore):
		return helperReply{NoStore: true}
	}
	return helperReply{Failure: err.Error()}
}

func perform(ring keyring.Keyring, request helperRequest) (keyring.Item, error) {
	switch request.Operation {
	case getItem:
		return ring.Get(request.Key)
	case setItem:
		return keyring.Item{}, ring.Set(keyring.Item{Key: request.Key, Label: request.Key, Data: request.Value, KeychainNotSynchronizable: true})
	case deleteItem:
		return keyring.Item{}, ring.Remove(request.Key)
	}
	return keyring.Item{}, fmt.Errorf("unknown operation %q", request.Operation)
}
