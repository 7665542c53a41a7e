package command

import (
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
)

// value gathers the words of one argument or option. The library's flag converts them.
type value struct {
	param      param
	label      string
	flag       cli.Flag
	words      []string
	refused    error // By the first check that failed.
	unreadable bool
}

func newValue(p param, label string) *value { return &value{param: p, label: label, flag: p.flag()} }

func (p param) flag() cli.Flag {
	var aliases []string
	for _, spelling := range p.names()[1:] {
		aliases = append(aliases, strings.TrimLeft(spelling, "-"))
	}
	switch p.kind.Kind() {
	case reflect.Bool:
		return &cli.BoolFlag{Name: p.name, Aliases: aliases}
	case reflect.Int:
		return &cli.IntFlag{Name: p.name, Aliases: aliases, Config: cli.IntegerConfig{Base: 10}}
	case reflect.Float64:
		return &cli.FloatFlag{Name: p.name, Aliases: aliases}
	}
	return &cli.StringFlag{Name: p.name, Aliases: aliases}
}

func (v *value) add(word string) {
	word, err := v.param.check(v.label, word)
	if v.refused == nil {
		v.refused = err
	}
	v.words = append(v.words, word)
	if v.flag.Set(v.param.name, word) != nil {
		v.unreadable = true
	}
}

func (v *value) get() (any, error) {
	last := v.words[len(v.words)-1]
	switch {
	case v.refused != nil:
		return nil, v.refused
	case v.param.kind == reflect.TypeFor[[]int]():
		return v.numbers()
	case v.param.repeatable():
		return v.words, nil
	case v.param.typeName() == "duration":
		return parseDuration(v.label, last)
	}
	converted := v.flag.Get()
	number, _ := converted.(float64)
	if v.unreadable || math.IsNaN(number) || math.IsInf(number, 0) {
		wanted := map[string]string{"bool": "true or false", "int": "a whole number", "float": "a number"}[v.param.typeName()]
		return nil, badValue(v.label, last).WithHint("Pass %s.", wanted)
	}
	return converted, nil
}

func (v *value) numbers() (numbers []int, err error) {
	for _, word := range v.words {
		number, err := strconv.Atoi(word)
		if err != nil {
			return nil, badValue(v.label, word).WithHint("Pass a whole number.")
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}

// bind fills a struct of the given type from the line.
func bind(l line, input reflect.Type) (any, error) {
	in := reflect.New(input).Elem()
	arguments, options := paramsOf(input)
	for i, argument := range arguments {
		words := l.positionals[min(i, len(l.positionals)):]
		if !argument.repeatable() {
			words = words[:min(1, len(words))]
		}
		v := newValue(argument, "<"+argument.name+">")
		for _, word := range words {
			v.add(word)
		}
		if err := argument.store(in, v); err != nil {
			return nil, err
		}
	}
	for _, option := range options {
		if err := option.store(in, l.values[option.name]); err != nil {
			return nil, err
		}
	}
	return in.Interface(), nil
}

func (p param) store(in reflect.Value, v *value) error {
	if len(v.words) == 0 && p.fallback != "" {
		v.add(p.fallback)
	}
	if len(v.words) == 0 {
		return nil
	}
	converted, err := v.get()
	if err != nil {
		return err
	}
	field := in.FieldByIndex(p.index)
	if field.Kind() == reflect.Pointer {
		field.Set(reflect.New(p.kind))
		field = field.Elem()
	}
	field.Set(reflect.ValueOf(converted).Convert(p.kind))
	return nil
}

// check returns the word in its declared spelling.
func (p param) check(label, word string) (string, error) {
	// An empty value is most often a shell variable that was never set, and
	// must not fall back to a default workspace, session or file.
	if word == "" && !p.repeatable() && p.placeholder != "TEXT" {
		return "", exitcode.New(exitcode.Validation, "invalid_flag_value", "%s is empty.", label).WithHint("Give it a value, or leave it out.")
	}
	if least, err := strconv.ParseFloat(p.min, 64); err == nil {
		if number, err := strconv.ParseFloat(word, 64); err == nil && number < least {
			return "", badValue(label, word).WithHint("Pass %s or more.", p.min)
		}
	}
	if p.choices == nil {
		return word, nil
	}
	for _, choice := range p.choices {
		if strings.EqualFold(choice, word) {
			return choice, nil
		}
	}
	return "", badValue(label, word).WithHint("%sChoose from: %s.", suggest.Sentence(word, p.choices), strings.Join(p.choices, ", "))
}

// parseDuration takes Go's forms, and a bare number as seconds.
func parseDuration(label, word string) (time.Duration, error) {
	duration, err := time.ParseDuration(word)
	if _, notNumber := strconv.ParseFloat(word, 64); notNumber == nil {
		duration, err = time.ParseDuration(word + "s")
	}
	if err != nil || duration < time.Millisecond {
		return 0, badValue(label, word).WithHint("Pass a time above zero, such as 90 (seconds), 500ms or 5m.")
	}
	return duration, nil
}

func badValue(label, word string) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "invalid_flag_value", "%q is not a valid value for %s.", word, label)
}
