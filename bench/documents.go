package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
)

const (
	documentCount = 10_000
	vocabulary    = 30_000
	libraryAgent  = "id: a\ndefinition:\n  knowledge: [docs]\n  provider: {providerId: scripted}\n"
)

// wordOf spells the word of a rank. Its last letter keeps a stemmer from joining two.
func wordOf(rank uint64) string {
	var word []byte
	for rank += 100; rank > 0; rank /= 70 {
		word = append(word, "bdfgklmnprstvz"[rank%14], "aeiou"[rank/14%5])
	}
	return string(word) + "k"
}

// manyDocuments indexes files of three sections of 100 words each, whose frequencies follow Zipf's law.
func manyDocuments(w *workspace, name string, rounds int) error {
	const stopWords = 75 // The ranks that in English are those of words which are not indexed.
	random := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.01, 1, vocabulary)
	for i := range documentCount {
		var text strings.Builder
		for range 3 {
			fmt.Fprintf(&text, "## %s\n\n", wordOf(stopWords+random.Uint64()))
			for range 100 {
				if rank := random.Uint64(); rank < stopWords {
					text.WriteString("the ")
				} else {
					text.WriteString(wordOf(rank) + " ")
				}
			}
			text.WriteString("\n\n")
		}
		w.write(fmt.Sprintf("project/docs/%d/%d.md", i/100, i), text.String())
	}
	w.write("project/a.agent.yaml", libraryAgent)
	w.setUp("init")
	if w.err != nil {
		return w.err
	}
	apply := w.fruxon("apply", "project/a.agent.yaml", "--strict")
	first, err := apply.printing(fmt.Sprintf(`"added":%d`, documentCount)).run()
	if err != nil {
		return err
	}
	var later []cost
	for round := range min(rounds, 5) {
		w.write("project/docs/0/0.md", fmt.Sprintf("Edition %d", round))
		took, err := apply.printing(`"added":0,"changed":1`).run()
		if err != nil {
			return err
		}
		later = append(later, took)
	}
	search := within(2, func(w *workspace) (subject, baseline invocation) {
		question := fmt.Sprintf("How do I %s the %s of a %s with %s?", wordOf(300), wordOf(1000), wordOf(3000), wordOf(10_000))
		return w.fruxon("assets", "search", "a-knowledge", "--query", question).printing(`"headingPath"`), w.fruxon("agents", "schema", "a")
	})
	return errors.Join(
		search(w, name+" search", rounds),
		row(name+" apply", milliseconds(typical(later).time), milliseconds(first.time), 0.1),
		limitRow(name+" MB", first.peakMB, 200),
	)
}
