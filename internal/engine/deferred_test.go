package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestLoadedFunctionsGiveWayToNewerOnes(t *testing.T) {
	for window, want := range map[int64]int{0: mostLoaded, 2000: 4} {
		var keys []string
		tools := []Tool{{Function: Function{Tool: "shop", Name: "load"}, Call: func(context.Context, json.RawMessage) Output {
			return Output{Loads: keys}
		}}}
		for i := range 200 {
			deferred := tool(fmt.Sprint("f", i), false, func() {})
			deferred.Deferred, deferred.Description = true, strings.Repeat("word", 100)
			tools, keys = append(tools, deferred), append(keys, deferred.Key())
		}
		r := newRig(script(calling("shop__load"), calling("shop__f0"), done), tools...)
		r.Models[0].Window = window
		if _, err := r.Run(t.Context(), nil); err != nil {
			t.Fatal(err)
		}
		for turn, loaded := range [][]string{nil, keys[200-want:], slices.Concat(keys[:1], keys[201-want:])} {
			if got := namesOf(r.requests[turn].Tools)[1:]; !slices.Equal(got, loaded) {
				t.Errorf("window %d, turn %d: offered %v, want %v", window, turn, got, loaded)
			}
		}
	}
}
