package mcp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"fruxon/internal/tool/process"
)

// edgeLength is how much of each end of a line is searched for a response's id.
const edgeLength = 256

var errEndlessLine = errors.New("[a line with no end, for which the server was stopped]")

// unreadableAnswer stands in for a response that came but cannot be used.
type unreadableAnswer string

func (u unreadableAnswer) Error() string { return string(u) }

func answerTooLong() unreadableAnswer {
	return unreadableAnswer(fmt.Sprintf("its answer is over the limit of %d MiB", longestMessage>>20))
}

// readMessages delivers the JSON-RPC messages on a server's stdout until it
// ends. Any other line, such as a banner, goes to noise.
func readMessages(stdout io.Reader, deliver func(jsonrpc.Message), noise *process.Output) {
	reader := bufio.NewReaderSize(stdout, 64<<10)
	for {
		line, tooLong, err := readLine(reader)
		if errors.Is(err, errEndlessLine) {
			noise.Note([]byte(err.Error()))
		}
		line = bytes.TrimSpace(line)
		if message := decodeLine(line, tooLong); message != nil {
			deliver(message)
		} else if len(line) > 0 && !tooLong {
			noise.Note(line)
		}
		if err != nil {
			return
		}
	}
}

// readLine keeps only the two ends of a line that is longer than longestMessage.
func readLine(reader *bufio.Reader) (line []byte, tooLong bool, err error) {
	for length := 0; ; {
		chunk, err := reader.ReadSlice('\n')
		if length += len(chunk); length > longestSkipped {
			return line, true, errEndlessLine
		}
		line = append(line, chunk...)
		if tooLong = tooLong || len(line) > longestMessage; tooLong {
			line = append(line[:edgeLength], line[len(line)-edgeLength:]...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, tooLong, err
		}
	}
}

// decodeLine returns nil for a line that is not a message.
func decodeLine(line []byte, tooLong bool) jsonrpc.Message {
	if tooLong {
		return failedResponse(line, answerTooLong())
	}
	start := bytes.IndexByte(line, '{')
	if start < 0 {
		return nil
	}
	message, err := jsonrpc.DecodeMessage(line[start:])
	if err != nil {
		return failedResponse(line, "its answer is not valid JSON-RPC")
	}
	// A banner with no newline runs into the first response. A request after
	// other text is just the server logging what it received.
	if _, isResponse := message.(*jsonrpc.Response); start > 0 && !isResponse {
		return nil
	}
	return message
}

// failedResponse fails the call that an unusable line answers, which would
// otherwise wait out its deadline. Servers write the id first or last. It
// returns nil if the line does not look like a response.
func failedResponse(line []byte, cause unreadableAnswer) jsonrpc.Message {
	head, tail := line[:min(len(line), edgeLength)], line[max(0, len(line)-edgeLength):]
	if !bytes.Contains(head, []byte(`"jsonrpc"`)) && !bytes.Contains(tail, []byte(`"jsonrpc"`)) {
		return nil
	}
	const (
		version = `(?:"jsonrpc"\s*:\s*"2\.0"\s*,?\s*)?`
		id      = `"id"\s*:\s*(\d+)\s*,?\s*`
		outcome = `"(?:result|error)"`
	)
	match := regexp.MustCompile(`^\{\s*` + version + id + version + outcome).FindSubmatch(head)
	if match == nil && regexp.MustCompile(`^\{\s*`+version+outcome).Match(head) {
		match = regexp.MustCompile(id + version + `\}$`).FindSubmatch(tail)
	}
	if match == nil {
		return nil
	}
	number, _ := strconv.ParseFloat(string(match[1]), 64)
	callID, _ := jsonrpc.MakeID(number) // Any number is a legal id.
	return &jsonrpc.Response{ID: callID, Error: cause}
}
