// Package metrics counts what a server's runs do, and writes that in Prometheus's text format.
package metrics

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// ContentType is that of Text.
const ContentType = "text/plain; version=0.0.4; charset=utf-8"

const (
	// mostSeries is how many sets of labels one metric has in one workspace. Later ones are added up under overflow.
	mostSeries   = 500
	overflow     = "(other)"
	longestLabel = 128
)

type kind string

const (
	counter   kind = "counter"
	gauge     kind = "gauge"
	histogram kind = "histogram"
)

// bounds are the upper ends of every histogram's buckets, in seconds.
var bounds = [...]float64{0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900}

type metric struct {
	name   string
	kind   kind
	labels []string
	help   string
}

type labelValues [4]string

type series struct {
	sum     float64
	count   uint64
	buckets [len(bounds)]uint64
}

// Registry holds each workspace's figures since this process started.
type Registry struct {
	mu     sync.Mutex
	series map[place]map[labelValues]*series
}

type place struct {
	workspace string
	metric    *metric
}

// New returns an empty registry.
func New() *Registry { return &Registry{series: map[place]map[labelValues]*series{}} }

// add raises a counter or a gauge, or gives a histogram one observation.
func (r *Registry) add(workspace string, m *metric, value float64, labels ...string) {
	var key labelValues
	for i, label := range labels {
		if key[i] = label; len(label) > longestLabel {
			key[i] = strings.Clone(label[:longestLabel])
		}
		key[i] = strings.ToValidUTF8(key[i], "")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	all := r.series[place{workspace, m}]
	if all == nil {
		all = map[labelValues]*series{}
		r.series[place{workspace, m}] = all
	}
	if all[key] == nil && len(all) >= mostSeries {
		for i, name := range m.labels {
			if name == "agent" || name == "provider" || name == "model" || name == "tool" { // The others have few values.
				key[i] = overflow
			}
		}
	}
	if all[key] == nil {
		all[key] = &series{}
	}
	one := all[key]
	one.sum += value
	one.count++
	if bucket, _ := slices.BinarySearch(bounds[:], value); bucket < len(bounds) {
		one.buckets[bucket]++
	}
}

// Text gives one workspace's figures. offered is how many of its runs wait for any replica to take them.
func (r *Registry) Text(workspace string, offered int) []byte {
	var text bytes.Buffer
	for _, m := range everyMetric {
		fmt.Fprintf(&text, "# HELP %s %s\n# TYPE %s %s\n", m.name, m.help, m.name, m.kind)
		all := r.snapshot(workspace, m)
		if m == runsQueued {
			all[labelValues{}] = series{sum: all[labelValues{}].sum + float64(offered)}
		} else if len(m.labels) == 0 && len(all) == 0 {
			all[labelValues{}] = series{}
		}
		for _, key := range slices.SortedFunc(maps.Keys(all), func(a, b labelValues) int { return slices.Compare(a[:], b[:]) }) {
			m.write(&text, key, all[key])
		}
	}
	return text.Bytes()
}

func (r *Registry) snapshot(workspace string, m *metric) map[labelValues]series {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := map[labelValues]series{}
	for key, one := range r.series[place{workspace, m}] {
		all[key] = *one
	}
	return all
}

func (m *metric) write(text *bytes.Buffer, key labelValues, one series) {
	var labels []string
	for i, name := range m.labels {
		escaped := strings.ReplaceAll(strings.ReplaceAll(key[i], `\`, `\\`), `"`, `\"`)
		labels = append(labels, name+`="`+strings.ReplaceAll(escaped, "\n", `\n`)+`"`)
	}
	line := func(suffix string, value float64, labels []string) {
		text.WriteString(m.name + suffix)
		if len(labels) > 0 {
			text.WriteString("{" + strings.Join(labels, ",") + "}")
		}
		text.WriteString(" " + number(value) + "\n")
	}
	if m.kind != histogram {
		line("", one.sum, labels)
		return
	}
	var below uint64
	for i, bound := range bounds {
		below += one.buckets[i]
		line("_bucket", float64(below), append(labels, `le="`+number(bound)+`"`))
	}
	line("_bucket", float64(one.count), append(labels, `le="+Inf"`))
	line("_sum", one.sum, labels)
	line("_count", float64(one.count), labels)
}

func number(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
