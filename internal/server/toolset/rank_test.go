package toolset

import (
	"testing"

	"fruxon/internal/engine"
)

func TestRankPutsTheMeantFunctionFirst(t *testing.T) {
	functions := toolSearch{}
	for _, f := range [][3]string{
		{"git", "createPullRequest", "Opens a request to merge a branch."},
		{"git", "list_pull_requests", "Lists the open requests."},
		{"git", "getHTTPStatus", ""},
		{"git", "search", "Finds code."},
		{"files", "list-directory", "Gives the entries of a folder."},
		{"files", "move_file", "Moves or renames a file."},
		{"shop", "refund", "注文を返金します"},
		{"shop", "track", "Где посылка"},
	} {
		function := engine.Function{Tool: f[0], Name: f[1]}
		functions[function.Key()] = engine.Tool{Function: function, Description: f[2]}
	}
	for query, want := range map[string]string{
		"I want to create a pull request.": "git__createPullRequest",
		"create_pull_request":              "git__createPullRequest",
		"listPullRequests":                 "git__list_pull_requests",
		"http status?":                     "git__getHTTPStatus",
		"Search the directories (listing)": "files__list-directory",
		"renaming":                         "files__move_file",
		"SHOP__TRACK, to move a file":      "shop__track",
		"search":                           "git__search",
		"返金したい":                            "shop__refund",
		"ПОСЫЛКА":                          "shop__track",
		"what is the weather":              "",
		`"*(`:                              "",
	} {
		if got := append(rank(functions, query), "")[0]; got != want {
			t.Errorf("%q found %q first, want %q", query, got, want)
		}
	}
}
