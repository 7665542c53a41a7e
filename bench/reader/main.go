// Reader does the least that a model's client can: it reads a stream, and decodes each event.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
)

func main() {
	if err := read(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func read(address string) error {
	response, err := http.Post(address, "application/json", strings.NewReader("{}"))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	length := 0
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		data, found := bytes.CutPrefix(lines.Bytes(), []byte("data: "))
		if !found || data[0] != '{' {
			continue
		}
		var event struct {
			Choices []struct{ Delta struct{ Content string } }
		}
		if err := json.Unmarshal(data, &event); err != nil {
			return err
		}
		for _, choice := range event.Choices {
			length += len(choice.Delta.Content)
		}
	}
	fmt.Println(length, "bytes of text")
	return nil
}
