package command

import (
	"context"
	"io"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
)

// flag is the parser library's form of an option.
func (p param) flag() cli.Flag {
	var aliases []string
	if p.short != "" {
		aliases = []string{p.short}
	}
	usage := p.help
	if p.negatable {
		usage += " Turn it off with --no-" + p.name + "."
	}
	if p.fallback != "" {
		usage += " Default: " + p.fallback + "."
	}
	switch {
	case p.isSwitch():
		return &cli.BoolFlag{Name: p.name, Aliases: aliases, Usage: usage, HideDefault: true}
	case p.repeatable():
		return &cli.StringSliceFlag{Name: p.name, Aliases: aliases, Usage: usage, HideDefault: true}
	case p.kind.Kind() == reflect.Int:
		return &cli.IntFlag{Name: p.name, Aliases: aliases, Usage: usage, HideDefault: true, Config: cli.IntegerConfig{Base: 10}}
	case p.kind.Kind() == reflect.Float64:
		return &cli.FloatFlag{Name: p.name, Aliases: aliases, Usage: usage, HideDefault: true}
	}
	return &cli.StringFlag{Name: p.name, Aliases: aliases, Usage: usage, HideDefault: true}
}

// bind fills a struct of the given type from the line.
func bind(ctx context.Context, l line, input reflect.Type) (any, error) {
	in := reflect.New(input).Elem()
	arguments, options := paramsOf(input)
	for i, argument := range arguments {
		words := l.positionals[min(i, len(l.positionals)):]
		if !argument.repeatable() {
			words = words[:min(1, len(words))]
		}
		if err := argument.store(ctx, in, "<"+argument.name+">", words); err != nil {
			return nil, err
		}
	}
	for _, option := range options {
		var words []string
		for _, used := range l.options {
			if used.param.name == option.name {
				words = append(words, used.value)
			}
		}
		if err := option.store(ctx, in, "--"+option.name, words); err != nil {
			return nil, err
		}
	}
	return in.Interface(), nil
}

func (p param) store(ctx context.Context, in reflect.Value, label string, words []string) error {
	if len(words) == 0 && p.fallback != "" {
		words = []string{p.fallback}
	}
	if len(words) == 0 {
		return nil
	}
	value, err := p.parse(ctx, label, words)
	if err != nil {
		return err
	}
	field := in.FieldByIndex(p.index)
	if field.Kind() == reflect.Pointer {
		field.Set(reflect.New(p.kind))
		field = field.Elem()
	}
	field.Set(reflect.ValueOf(value).Convert(p.kind))
	return nil
}

func (p param) parse(ctx context.Context, label string, words []string) (any, error) {
	args := []string{"fruxon"}
	for i := range words {
		var err error
		if words[i], err = p.check(label, words[i]); err != nil {
			return nil, err
		}
		if p.isSwitch() {
			args = append(args, "--"+p.name+"="+words[i])
		} else {
			args = append(args, "--"+p.name, words[i])
		}
	}
	last := words[len(words)-1]
	if p.typeName() == "duration" {
		return parseDuration(label, last)
	}
	parser := &cli.Command{
		Flags: []cli.Flag{p.flag()}, HideHelp: true, DisableSliceFlagSeparator: true, Writer: io.Discard, ErrWriter: io.Discard,
		Action:         func(context.Context, *cli.Command) error { return nil },
		OnUsageError:   func(_ context.Context, _ *cli.Command, err error, _ bool) error { return err },
		ExitErrHandler: func(context.Context, *cli.Command, error) {},
	}
	if parser.Run(ctx, args) != nil {
		wanted := map[string]string{"bool": "true or false", "int": "a whole number", "float": "a number"}[p.typeName()]
		return nil, badValue(label, last).WithHint("Pass %s.", wanted)
	}
	value := parser.Value(p.name)
	if number, isFloat := value.(float64); isFloat && (math.IsNaN(number) || math.IsInf(number, 0)) {
		return nil, badValue(label, last).WithHint("Pass a number.")
	}
	return value, nil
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
