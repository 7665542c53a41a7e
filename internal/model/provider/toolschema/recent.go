package toolschema

import (
	"encoding/json"
	"slices"
	"sync"
)

// mostRecentBytes bounds what recent holds. Beyond it, all is forgotten.
const mostRecentBytes = 4 << 20

// recent spares a server's runs the adapting of the same schemas, as each run has a Catalog of its own.
var recent outcomes

type outcomes struct {
	mutex sync.Mutex
	known map[question]outcome
	bytes int
}

type question struct {
	dialect Dialect
	schema  string
}

func (o *outcomes) adapt(dialect Dialect, schema json.RawMessage) outcome {
	asked := question{dialect, string(schema)}
	o.mutex.Lock()
	result, found := o.known[asked]
	o.mutex.Unlock()
	if !found {
		adapted, err := dialect.Adapt(schema)
		result = outcome{slices.Clip(adapted), err}
		o.keep(asked, result)
	}
	return result
}

func (o *outcomes) keep(asked question, result outcome) {
	size := len(asked.schema) + len(result.schema)
	if size > mostRecentBytes {
		return
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.known == nil || o.bytes+size > mostRecentBytes {
		o.known, o.bytes = map[question]outcome{}, 0
	}
	o.known[asked] = result
	o.bytes += size
}
