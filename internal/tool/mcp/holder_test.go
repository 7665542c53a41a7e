package mcp

import (
	"encoding/json"
	"testing"
	"time"

	"fruxon/internal/tool/catalog"
)

func TestAHolderKeepsServersByKey(t *testing.T) {
	f := newFixture(t)
	f.add(catalog.Proposal{Name: "t"})
	holder := &Holder{Idle: time.Hour, MostIdle: 2}
	defer holder.Close()
	take := func(key string) (*Set, func()) {
		sets, release := holder.Take(t.Context(), key, f.Catalog, []string{"t", "undefined"})
		return sets["t"], release
	}
	use := func(key string) *Set {
		set, release := take(key)
		release()
		return set
	}
	runs := func(set *Set) bool { return !set.Call(t.Context(), "t", "echo", json.RawMessage("{}")).IsError }

	a, b := use("a"), use("b")
	if a == b || use("a") != a || !runs(a) || holder.Holds("a", "undefined") {
		t.Fatal("each key must keep its own server, and no missing one")
	}
	c, release := take("c")
	holder.Drop("c")
	if !runs(c) {
		t.Error("a server was stopped while in use")
	}
	if release(); runs(c) {
		t.Error("a dropped server outlived its last user")
	}
	d := use("d")
	if runs(b) || !runs(a) {
		t.Error("beyond MostIdle, the one that was idle longest must go")
	}
	if holder.Close(); runs(a) || runs(d) || runs(use("e")) {
		t.Error("a server outlived the holder")
	}
}

func TestAnIdleServerIsDropped(t *testing.T) {
	f := newFixture(t)
	f.add(catalog.Proposal{Name: "t"})
	holder := &Holder{Idle: time.Millisecond, MostIdle: 1}
	defer holder.Close()
	_, release := holder.Take(t.Context(), "a", f.Catalog, []string{"t"})
	release()
	for deadline := time.Now().Add(10 * time.Second); holder.Holds("a", "t"); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it is still held")
		}
	}
}
