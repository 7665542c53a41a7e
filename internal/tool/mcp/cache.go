package mcp

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"

	"fruxon/internal/tool/catalog"
)

// functionCache is what a pinned tool listed when it last started. Any fault
// in it only costs a start. The zero value caches nothing.
type functionCache struct {
	path, binding string
}

type cachedFunctions struct {
	Binding      string     `json:"binding"`
	Functions    []Function `json:"functions"`
	Instructions string     `json:"instructions,omitempty"`
	SlowStart    bool       `json:"slowStart,omitempty"`
}

func newFunctionCache(home string, tool catalog.Definition, given catalog.Grant) functionCache {
	if tool.Version == "" || tool.URL != "" || !tool.Stdio.Installed() {
		return functionCache{}
	}
	binding := sha256.New()
	fmt.Fprintf(binding, "2 %s %q %q %v", tool.Fingerprint(), tool.Source, tool.Version, tool.ReadOnly)
	for _, arg := range tool.Stdio.Args {
		if filepath.IsAbs(arg) { // Under an interpreter, the server is one of these.
			_, err := os.Stat(arg)
			fmt.Fprint(binding, " ", err == nil)
		}
	}
	// Variables can switch functions on. Two bytes show a change, and cannot confirm a guessed secret.
	values := sha256.Sum256(fmt.Appendf(nil, "%q", given.Env[len(given.Env)-len(tool.Env):]))
	binding.Write(values[:2])
	name := sha256.Sum256([]byte(tool.Name))
	return functionCache{path: filepath.Join(home, "cache", "functions", fmt.Sprintf("%x.json", name[:16])), binding: fmt.Sprintf("%x", binding.Sum(nil))}
}

// read returns nothing unless the list is that of this very definition.
func (c functionCache) read() cachedFunctions {
	var cached cachedFunctions
	data, err := os.ReadFile(c.path)
	if err != nil || json.Unmarshal(data, &cached) != nil || cached.Binding != c.binding {
		return cachedFunctions{}
	}
	return cached
}

func (c functionCache) write(listed cachedFunctions) {
	if c.path == "" {
		return
	}
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	listed.Binding = c.binding
	if encoder.Encode(listed) != nil {
		return
	}
	if old, _ := os.ReadFile(c.path); !bytes.Equal(old, data.Bytes()) && os.MkdirAll(filepath.Dir(c.path), 0o700) == nil {
		_ = atomic.WriteFile(c.path, &data)
	}
}

func (c functionCache) forget() {
	if c.path != "" {
		_ = os.Remove(c.path)
	}
}
