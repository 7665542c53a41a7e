//go:build unix

package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// serveInBackground lets a page start a server and go on. Each takes the place of the last, on a free
// loopback port whatever the page says, and leaves its address in SERVER_URL.
const serveInBackground = `stop_server() { [ -z "$SERVER" ] || { kill $SERVER; wait $SERVER; }; }
trap stop_server EXIT
fruxon() {
  if [[ $1 != serve || $2 == [a-z]* ]]; then command fruxon "$@"; return; fi
  stop_server
  local args=()
  while [ $# != 0 ]; do
    if [ "$1" = --listen ]; then shift; else args+=("$1"); fi
    shift
  done
  rm -f frames; mkfifo frames
  "$(type -P fruxon)" "${args[@]}" --listen 127.0.0.1:0 > frames &
  SERVER=$!
  exec 3< frames
  read -r FRAME <&3
  echo "$FRAME"
  [[ $FRAME =~ \"url\":\"([^\"]+) ]]
  SERVER_URL=${BASH_REMATCH[1]}
}
`

// pullRequest is a checkout whose branch changes the prompt of a recorded agent.
const pullRequest = `export FRUXON_HOME=$HOME/author
fruxon init project --model openai/gpt-5
cd project
fruxon agents sandbox test . --record
git init -q
git add .
git -c user.name=Test -c user.email=test@example.com commit -q -m Base
git update-ref refs/remotes/origin/main HEAD
echo 'Be kind.' >> prompt.md
fruxon apply .
fruxon agents sandbox test . --record`

// howTo says how to follow a page whose sh blocks need more than an empty folder.
// A block is named by a text that only it holds.
type howTo struct {
	setUp  string
	before map[string]string // What the page's sentences have the reader do before a block.
	notRun map[string]string // Why a block is not run here. Any other block must be sh, and is run.
	check  string            // Runs after the last block.
	prints []string
}

var followedPages = map[string]howTo{
	"ci.md": {
		setUp: pullRequest + "\nexport FRUXON_HOME=$HOME/replaying-runner",
		before: map[string]string{
			"fruxon eval": `grep -q '<testcase' report.xml
rm summary.md report.html
export FRUXON_HOME=$HOME/comparing-runner`,
		},
		notRun: map[string]string{"runs-on:": "Only GitHub runs a workflow. Its test step is the first block, and interop lints it."},
		check:  "grep -q inconclusive summary.md\ntest -s report.html",
		prints: []string{`"model_source":"replay"`, `"spec":"git:origin/main","pass_rate":1`, `"variant":"change","baseline":"base"`},
	},
	"eval.md": {
		setUp:  "fruxon init . --model openai/gpt-5",
		prints: []string{`"dry_run":true`, `"spec":"assistant.agent.yaml","pass_rate":1`, `"variant":"new","baseline":"old"`},
	},
	"applications.md": {
		setUp: "fruxon init .\nfruxon serve",
		// They are not exported, as they belong to the application and not to the admin.
		before: map[string]string{"curl ": "FRUXON_BASE_URL=$SERVER_URL FRUXON_TOKEN=$(cat shop.key)"},
		notRun: map[string]string{
			"import os":     "It needs Python, so interop runs it.",
			"unknown_field": "It shows an answer.",
		},
		check:  "LEFT=$(fruxon agents executions list assistant -o id)\ntest -z \"$LEFT\"",
		prints: []string{`"sessionId":"chat-7"`, `"status":"Completed"`},
	},
	"serve.md": {
		setUp: "fruxon init .",
		before: map[string]string{
			"fruxon login": "export FRUXON_HOME=$HOME/dana",
			"--tls-cert":   "unset FRUXON_HOME",
			"--user gus":   "export FRUXON_DATABASE_URL=$PWD/team.db",
		},
		notRun: map[string]string{
			"sqlite3 ":     "It needs sqlite3, so interop runs it.",
			"cp backup.db": "It needs the backup, so interop runs it.",
			"pg_dump ":     "It needs PostgreSQL, so interop runs it.",
			"pg_restore ":  "It needs PostgreSQL, so interop runs it.",
		},
		check: `KEY=$(fruxon serve bootstrap --name globex --force --jq .token)
FRUXON_TOKEN=$KEY fruxon agents list --workspace globex --base-url "$SERVER_URL"`,
		prints: []string{
			"This reply is scripted", `"url":"https://127.0.0.1:`, `"url":"https://agents.example.com"`,
			`"enforced":true,"variables":["OPENAI_API_KEY"],"tools":[]`,
		},
	},
	"server-reference.md": {
		setUp: "fruxon init .\nRECORD=$(fruxon agents run assistant -p user_query=Hello -o id)",
		check: `fruxon agents executions get assistant "$RECORD" # exit 11`,
	},
}

func TestTheManualsHowTosWork(t *testing.T) {
	t.Parallel()
	for page, steps := range followedPages {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			markdown, _ := readPage(t, filepath.Join(root, "docs", page))
			work := t.TempDir()
			writeCertificate(t, work)
			output, err := tryShown(t, work, steps.script(t, codeBlock.FindAllString(markdown, -1)))
			if err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			for _, want := range steps.prints {
				if !strings.Contains(string(output), want) {
					t.Errorf("the commands did not print %s:\n%s", want, output)
				}
			}
		})
	}
}

// The pages in docs/how-to are guides, which TestEachJobTakesFewCallsAndLittleReading follows.
func TestTheManualHasNoHowToThatNoTestFollows(t *testing.T) {
	t.Parallel()
	index, _ := readPage(t, filepath.Join(root, "docs", "README.md"))
	section := regexp.MustCompile(`(?s)\n## How-to\n.*?\n## `).FindString(index)
	if section == "" {
		t.Fatal("docs/README.md has no section of how-tos")
	}
	for _, found := range link.FindAllStringSubmatch(section, -1) {
		_, known := followedPages[found[1]]
		if !known && filepath.Dir(found[1]) != "how-to" {
			t.Errorf("add %s to followedPages", found[1])
		}
	}
}

func TestTheManualsWorkflowRunsItsFirstBlock(t *testing.T) {
	t.Parallel()
	markdown, _ := readPage(t, filepath.Join(root, "docs", "ci.md"))
	blocks := codeBlock.FindAllString(markdown, -1)
	commands, _ := splitMarkdown(t, blocks[0])
	workflow := regexp.MustCompile(`(?m)^ +`).ReplaceAllString(blocks[blockWith(t, blocks, "runs-on:")], "")
	if !strings.Contains(workflow, "run: |\n"+commands+"\n") {
		t.Errorf("no step of the workflow runs just this:\n%s", commands)
	}
}

func (h howTo) script(t *testing.T, blocks []string) string {
	before, notRun := byBlock(t, blocks, h.before), byBlock(t, blocks, h.notRun)
	script := []string{serveInBackground, h.setUp}
	for at, block := range blocks {
		if why := notRun[at]; why != "" {
			t.Logf("block %d is not run: %s", at+1, why)
			continue
		}
		shown, _ := splitMarkdown(t, block)
		if shown == "" {
			t.Errorf("make this block sh, or say in notRun why it cannot run:\n%s", block)
		}
		script = append(script, before[at], shown)
	}
	return strings.Join(append(script, h.check), "\n")
}

func byBlock(t *testing.T, blocks []string, byText map[string]string) map[int]string {
	values := map[int]string{}
	for text, value := range byText {
		values[blockWith(t, blocks, text)] = value
	}
	return values
}

func blockWith(t *testing.T, blocks []string, text string) int {
	holds := func(block string) bool { return strings.Contains(block, text) }
	at := slices.IndexFunc(blocks, holds)
	if at < 0 || slices.ContainsFunc(blocks[at+1:], holds) {
		t.Fatalf("exactly one block must hold %q", text)
	}
	return at
}

// writeCertificate leaves httptest's certificate for loopback in cert.pem and key.pem.
func writeCertificate(t *testing.T, dir string) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	pair := server.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]*pem.Block{"cert.pem": {Type: "CERTIFICATE", Bytes: pair.Certificate[0]}, "key.pem": {Type: "PRIVATE KEY", Bytes: key}}
	for name, block := range files {
		if err := os.WriteFile(filepath.Join(dir, name), pem.EncodeToMemory(block), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
