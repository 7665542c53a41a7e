package schemacheck

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"fruxon/internal/base/jsontext"
)

// ErrTooMuchWork means that a value is neither known to fit nor known not to.
var ErrTooMuchWork = errors.New("checking it against the schema takes too much work")

const (
	// A few nested references can make the steps of a check exponential.
	freeSteps    = 200_000
	stepsPerByte = 8
	mostSteps    = 2_000_000
	// Numbers are compared exactly, so 1e999999 is a million digits of work.
	mostDigits = 1000
)

// schemaExtent is small because the library's compiler is quadratic in the number of subschemas.
var schemaExtent = jsontext.Extent{Depth: 200, Values: 20_000}

// meter counts the steps of a check. The library has no limit and takes no
// context, but it calls an extension at each schema that it applies.
type meter struct{ left, visits int }

// toll is what one schema costs: the branches and constants that it tries.
type toll struct {
	*meter
	steps int
}

func (m *meter) Compile(_ jsonschema.CompilerContext, schema map[string]any) (jsonschema.ExtSchema, error) {
	steps := 1
	for keyword, value := range schema {
		if list, _ := value.([]any); strings.HasSuffix(keyword, "Of") {
			steps += len(list)
		} else {
			steps += len(list) / 16
		}
	}
	return toll{m, steps}, nil
}

func (t toll) Validate(at jsonschema.ValidationContext, value any) error {
	t.left -= t.steps
	// A step costs more the longer the way to it. Asking for that way does too, so it is sampled.
	const sampled = 64
	if t.visits++; t.visits%sampled == 0 {
		t.left -= 2 * len(at.Error("", "").KeywordLocation)
	}
	switch value := value.(type) {
	case []any:
		t.left -= len(value)
	case map[string]any:
		t.left -= len(value)
	case string:
		t.left -= len(value) / 64
	}
	if t.left < 0 {
		panic(ErrTooMuchWork) // An error would only send the library on to the next branch.
	}
	return nil
}

// checkNumbers fails on a number that is too long to compare.
func checkNumbers(value any) (err error) {
	switch value := value.(type) {
	case json.Number:
		_, exponent, _ := strings.Cut(strings.ToLower(string(value)), "e")
		if power, _ := strconv.Atoi(exponent); len(value) > mostDigits || power > mostDigits || power < -mostDigits {
			return fmt.Errorf("it cannot be checked: a number has more than %d digits", mostDigits)
		}
	case []any:
		for _, item := range value {
			if err = checkNumbers(item); err != nil {
				return err
			}
		}
	case map[string]any:
		for _, item := range value {
			if err = checkNumbers(item); err != nil {
				return err
			}
		}
	}
	return nil
}
