package runs

import "testing"

func TestOnlyARunsSetUpIsLeftOut(t *testing.T) {
	const result = `{"at":1,"result":{"text":"{\"prompt\":{\"system\":1}}","structured":{"prompt":{"system":"a"}}}}`
	for stored, want := range map[string]string{
		`{"prompt":{"system":"a\"\\","user":"\"tools\":[]","tools":[{"system":"]\\"}],"roster":[1]}}`: `` +
			`{"prompt":{"system":null,"user":"\"tools\":[]","tools":null,"roster":[1]}}`,
		`{"prompt":{"user":"a"}}`:                `{"prompt":{"user":"a"}}`,
		`{"turn":{"offered":1},"offered":["a"]}`: `{"turn":{"offered":1},"offered":null}`,
		result:                                   result,
	} {
		if got := withoutSetUp(stored); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
