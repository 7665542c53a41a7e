// Surface records what users may rely on: the commands and routes, with what
// each takes and gives. Run it from the module's root to add what is new. It
// writes nothing while anything that was recorded is missing.
package main

import (
	"log"
	"os"
	"strings"
)

const snapshotFile = "internal/dev/surface/snapshot.txt"

func main() {
	log.SetFlags(0)
	if err := extend(snapshotFile); err != nil {
		log.Fatal(err)
	}
}

func extend(path string) error {
	recorded, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	now, err := current()
	if err != nil {
		return err
	}
	if broken := parse(string(recorded)).brokenBy(now); broken != nil {
		return brokenPromises(broken)
	}
	return os.WriteFile(path, []byte(now.String()), 0o644)
}

type brokenPromises []string

func (b brokenPromises) Error() string {
	return "Users rely on what " + snapshotFile + " records, so put these back:\n" + strings.Join(b, "\n")
}
