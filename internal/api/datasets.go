package api

import "encoding/json"

// MaxSamples is the most samples in one dataset.
const MaxSamples = 10000

// Dataset is a named list of samples, on which any agent of the workspace can be evaluated.
type Dataset struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	SampleCount int    `json:"sampleCount"`
	CreatedAt   int64  `json:"createdAt"`
}

// Sample is one input, and what the reply should be.
type Sample struct {
	ID         string          `json:"id"` // Its position in the dataset, from 1.
	Parameters Values          `json:"parameters,omitempty"`
	Text       string          `json:"text,omitempty"` // A message in place of parameters.
	Expected   json.RawMessage `json:"expected,omitempty"`
	RecordID   string          `json:"recordId,omitempty"` // The execution that it was taken from.
}

// NewDataset creates a dataset.
type NewDataset struct {
	Name    string   `json:"name"`
	Samples []Sample `json:"samples"`
}

// DatasetRef names a dataset by id or name.
type DatasetRef struct {
	Dataset string `path:"dataset"`
}

// AgentDatasetRef names a dataset as the hosted service does, under an agent.
type AgentDatasetRef struct {
	Agent   string `path:"agent"`
	Dataset string `path:"dataset"`
}

// SampleQuery asks for a page of a dataset's samples.
type SampleQuery struct {
	DatasetRef
	Paging
}

// SamplePayload is a sample sent to a dataset.
type SamplePayload struct {
	DatasetRef
	Body Sample
}

// The kinds of Metric. Each but the judge is also a built-in metric of that name.
const (
	ExactMetric    = "exact"
	ContainsMetric = "contains"
	JSONMetric     = "json"
	JudgeMetric    = "judge"
)

// Metric is a way to score a reply from 0 to 1.
type Metric struct {
	ID       string    `json:"id"`
	Name     string    `json:"name"`
	Kind     string    `json:"kind"`               // exact, contains, json or judge.
	Criteria string    `json:"criteria,omitempty"` // What a judge looks for.
	Provider *Provider `json:"provider,omitempty"` // A judge's model.
	BuiltIn  bool      `json:"builtIn,omitempty"`
}

// ModelScored says that its scores are a model's opinion.
func (m Metric) ModelScored() bool { return m.Kind == JudgeMetric }

const (
	datasetsPath = "/evaluationDatasets"
	datasetPath  = datasetsPath + "/{dataset}"
)

var (
	CreateDataset      = Op[Payload[NewDataset], Dataset]{Method: "POST", Path: datasetsPath, Scope: WriteAgents, Feature: "datasets"}
	ReplaceDataset     = Op[Payload[NewDataset], Dataset]{Method: "POST", Path: datasetsPath + ":replace", Scope: WriteAgents, Feature: "datasets"}
	ListDatasets       = Op[None, []Dataset]{Method: "GET", Path: datasetsPath, Scope: ReadAgents, Feature: "datasets"}
	GetDataset         = Op[DatasetRef, Dataset]{Method: "GET", Path: datasetPath, Scope: ReadAgents, Feature: "datasets"}
	DeleteDataset      = Op[DatasetRef, Dataset]{Method: "DELETE", Path: datasetPath, Scope: WriteAgents, Feature: "datasets"}
	ListDatasetSamples = Op[SampleQuery, Page[Sample]]{Method: "GET", Path: datasetPath + "/samples", Scope: ReadTraces, Feature: "datasets"}
	AddSample          = Op[SamplePayload, Sample]{Method: "POST", Path: datasetPath + "/samples", Scope: WriteAgents, Feature: "datasets"}
	ListAgentDatasets  = Op[AgentRef, []Dataset]{Method: "GET", Path: "/agents/{agent}" + datasetsPath, Scope: ReadAgents}
	GetAgentDataset    = Op[AgentDatasetRef, Dataset]{Method: "GET", Path: "/agents/{agent}" + datasetPath, Scope: ReadAgents}
	ListMetrics        = Op[None, []Metric]{Method: "GET", Path: "/evaluationMetrics", Scope: ReadAgents}
	CreateMetric       = Op[Payload[Metric], Metric]{Method: "POST", Path: "/evaluationMetrics", Scope: WriteAgents, Feature: "metrics create"}
)
