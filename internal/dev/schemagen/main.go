// Schemagen rewrites the schemas folder and the command reference from the Go declarations.
// Run it from the module's root.
package main

import (
	"log"
	"os"
	"path/filepath"

	"fruxon/internal/cli"
)

func main() {
	files, err := generate()
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(referenceFile, commandReference(cli.App("", nil).Describe()), 0o644); err != nil {
		log.Fatal(err)
	}
	stale, err := existing()
	if err != nil {
		log.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join("schemas", name), content, 0o644); err != nil {
			log.Fatal(err)
		}
	}
	for _, name := range stale {
		if files[name] == nil {
			if err := os.Remove(filepath.Join("schemas", name)); err != nil {
				log.Fatal(err)
			}
		}
	}
}
