package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// surface holds the entries of each subject, such as "agents get takes" or "agents list gives []".
type surface map[string]map[entry]bool

// entry is written name:kind, or name?:kind if it is optional. A choice or an alias has only a name.
type entry struct {
	name, kind string
	optional   bool
}

const (
	takes = " takes"
	gives = " gives"
)

func (s surface) add(subject string, entries ...entry) {
	if s[subject] == nil {
		s[subject] = map[entry]bool{}
	}
	for _, e := range entries {
		s[subject][e] = true
	}
}

func (e entry) String() string {
	switch {
	case e.kind == "":
		return e.name
	case e.optional:
		return e.name + "?:" + e.kind
	}
	return e.name + ":" + e.kind
}

func parseEntry(word string) entry {
	if strings.Contains(word, "=") {
		return entry{name: word}
	}
	name, kind, _ := strings.Cut(word, ":")
	name, optional := strings.CutSuffix(name, "?")
	return entry{name, kind, optional}
}

// String lists the subjects that have the same entries together, and those once, on a line that starts with |.
func (s surface) String() string {
	var lines []string
	subjectsOf := map[string][]string{}
	for _, subject := range slices.Sorted(maps.Keys(s)) {
		words := []string{"|"}
		for e := range s[subject] {
			words = append(words, e.String())
		}
		slices.Sort(words[1:])
		line := strings.Join(words, " ")
		if subjectsOf[line] == nil {
			lines = append(lines, line)
		}
		subjectsOf[line] = append(subjectsOf[line], subject)
	}
	var text strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&text, "%s\n%s\n", strings.Join(subjectsOf[line], "\n"), line)
	}
	return text.String()
}

func parse(text string) surface {
	s := surface{}
	var subjects []string
	for line := range strings.Lines(text) {
		words, areEntries := strings.CutPrefix(line, "|")
		if !areEntries {
			subjects = append(subjects, strings.TrimSpace(line))
			continue
		}
		var entries []entry
		for word := range strings.FieldsSeq(words) {
			entries = append(entries, parseEntry(word))
		}
		for _, subject := range subjects {
			s.add(subject, entries...)
		}
		subjects = nil
	}
	return s
}

// brokenBy lists what a program that was written against s would trip over in now.
func (s surface) brokenBy(now surface) (broken []string) {
	for subject, promised := range s {
		offered, isInput := now[subject], strings.Contains(subject, takes)
		if offered == nil {
			broken = append(broken, subject+": gone")
			continue
		}
		for e := range promised {
			// An input may become optional, and an output certain.
			if !offered[e] && !offered[entry{e.name, e.kind, isInput}] {
				broken = append(broken, fmt.Sprintf("%s: %s is %s", subject, e, fate(e.name, offered)))
			}
		}
		for e := range offered {
			if isInput && e.kind != "" && !e.optional && fate(e.name, promised) == gone {
				broken = append(broken, fmt.Sprintf("%s: %s is new, and required", subject, e))
			}
		}
	}
	slices.Sort(broken)
	return broken
}

const gone = "gone"

func fate(name string, entries map[entry]bool) string {
	for e := range entries {
		if e.name == name {
			return "now " + e.String()
		}
	}
	return gone
}
