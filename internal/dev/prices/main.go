// Prices rewrites the price table, and the page that credits its source, from what export.py prints.
// Run it from the module's root, through `make prices`.
package main

import (
	"encoding/json"
	"log"
	"os"
	"time"
)

const (
	tableFile  = "internal/model/pricing/table.go"
	creditFile = "docs/price-data.md"
)

func main() {
	var data dataSet
	if err := json.NewDecoder(os.Stdin).Decode(&data); err != nil {
		log.Fatalf("reading the data set: %v", err)
	}
	today := time.Now().UTC().Format(time.DateOnly)
	source, err := table(data, today)
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(tableFile, source, 0o644); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(creditFile, credit(data, today), 0o644); err != nil {
		log.Fatal(err)
	}
}
