package main

import (
	"reflect"
	"testing"
)

func TestRowsWrapAndKeepTheirStyle(t *testing.T) {
	got, err := layOut("a \x1b[32m✓bcd\x1b[m\r\n\r\nfull\r\n", 4)
	want := [][]span{{{0, "", []rune("a ")}, {2, "32", []rune("✓b")}}, {{0, "32", []rune("cd")}}, nil, {{0, "", []rune("full")}}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestWhatCannotBeDrawnIsRefused(t *testing.T) {
	for _, received := range []string{"\x1b[2K", "\x1b[7m", "\x1b[1;32m", "a\rb", "a\tb"} {
		if rows, err := layOut(received, 80); err == nil {
			t.Errorf("%q gave %v", received, rows)
		}
	}
}
