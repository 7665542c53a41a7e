package api

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"fruxon/internal/exitcode"
)

// Documents is the part of a definition that gives the agent something to search.
type Documents struct {
	// Knowledge lists files and folders, by their paths from the agent file's folder. They become the agent's own asset.
	Knowledge []string `json:"knowledge,omitempty"`
	// KnowledgeVersion is the digest of those files, which fruxon fills in. It ties a revision to its documents.
	KnowledgeVersion string `json:"knowledgeVersion,omitempty"`
	// AssetConfig attaches assets of the workspace, as {"enabled": true, "assetIds": [ID]}.
	AssetConfig json.RawMessage `json:"assetConfig,omitempty"`
}

// AssetConfig is the typed view of a definition's assetConfig.
type AssetConfig struct {
	Enabled  bool     `json:"enabled"`
	AssetIDs []string `json:"assetIds"`
}

// AssetIDs lists the assets that assetConfig attaches.
func (d Documents) AssetIDs() []string {
	var config AssetConfig
	if json.Unmarshal(d.AssetConfig, &config) != nil || !config.Enabled {
		return nil // The lint reports one that does not fit.
	}
	return slices.Compact(slices.Sorted(slices.Values(config.AssetIDs)))
}

// KnowledgeAsset is the id of the asset that holds an agent's definition.knowledge.
func KnowledgeAsset(agent string) string { return agent + "-knowledge" }

// KnowledgeMissing is the failure of a body whose documents were never stored, or have been deleted.
func KnowledgeMissing() *exitcode.Error {
	return exitcode.New(exitcode.NotFound, "knowledge_missing", "The workspace lacks the documents that definition.knowledge names.").
		WithHint("Put them beside the agent's file, and run fruxon apply.")
}

// The types of AssetInfo on our engine.
const (
	UploadedAsset = "file"
	AgentAsset    = "agent_knowledge"
)

// The statuses of an asset and its documents. Our engine indexes before it answers, so none is pending.
const (
	Indexed     = "COMPLETED"
	IndexFailed = "FAILED"
)

// AssetInfo is a search index of documents.
type AssetInfo struct {
	ID              string `json:"id"`
	DisplayName     string `json:"displayName"`
	Type            string `json:"type"`
	Vectorized      bool   `json:"vectorized"` // It can be searched. Our engine searches by words.
	EmbeddingStatus string `json:"embeddingStatus"`
	IntegrationID   string `json:"integrationId"`
	AgentID         string `json:"agentId,omitempty"` // The agent whose definition.knowledge it holds.
	Version         string `json:"version,omitempty"` // The digest of its documents.
	CreatedBy       string `json:"createdBy,omitempty"`
}

// AssetRef names an asset.
type AssetRef struct {
	Asset string `path:"asset"`
}

// AssetPayload is a request with a body, about one asset.
type AssetPayload[T any] struct {
	AssetRef
	Body T
}

// AssetChanges is what can be changed of an asset.
type AssetChanges struct {
	DisplayName string `json:"displayName"`
}

// AssetUpload has the parts file and payload, an UploadOptions.
type AssetUpload struct {
	ContentType string `header:"Content-Type"`
	Body        Form
}

// UploadOptions asks for embeddings, which only the hosted service makes.
type UploadOptions struct {
	Vectorize       bool             `json:"Vectorize"`
	EmbeddingConfig *EmbeddingConfig `json:"EmbeddingConfig,omitempty"`
	LLMConfigID     string           `json:"EmbeddingLlmConfigId,omitempty"`
}

// EmbeddingConfig chooses an embedding model.
type EmbeddingConfig struct {
	Provider string `json:"Provider"`
	Model    string `json:"Model"`
}

// SavedAsset answers an upload or a change.
type SavedAsset struct {
	Asset         AssetInfo       `json:"asset"`
	LongOperation json.RawMessage `json:"longOperation,omitempty"` // Hosted only.
}

// AssetDocument is one file of an asset.
type AssetDocument struct {
	ID           string `json:"id"`
	FileName     string `json:"fileName"`
	ChunkCount   int    `json:"chunkCount"`
	ContentType  string `json:"contentType,omitempty"`
	SourceURL    string `json:"sourceUrl,omitempty"` // Hosted only.
	Status       string `json:"status,omitempty"`
	ErrorMessage string `json:"errorMessage,omitempty"` // Why it was left out.
	FileSize     int64  `json:"fileSize"`
	CreatedAt    int64  `json:"createdAt,omitempty"`
}

// AssetPage asks for a page of something that an asset has.
type AssetPage struct {
	AssetRef
	Paging
}

// DocumentQuery filters an asset's documents.
type DocumentQuery struct {
	AssetRef
	Name string `query:"query"` // Part of the file's name.
	Paging
}

// Search is a question to an asset.
type Search struct {
	Query string `json:"query"`
	TopK  int    `json:"topK,omitempty"`
	// HYBRID, FULL_TEXT or VECTOR. Our engine has only the words for the first, and lacks the last.
	SearchMode     string  `json:"searchMode,omitempty"`
	ScoreThreshold float64 `json:"scoreThreshold,omitempty"`
}

// Hit is a passage of a document.
type Hit struct {
	Content     string  `json:"content"`
	Score       float64 `json:"score"`            // The best hit has 1.
	Source      string  `json:"source,omitempty"` // The file's name.
	SourceURL   string  `json:"sourceUrl,omitempty"`
	SourceLabel string  `json:"sourceLabel,omitempty"` // The file, page and heading, as a citation.
	HeadingPath string  `json:"headingPath,omitempty"`
	Page        int     `json:"page,omitempty"`
	DocumentID  string  `json:"documentId,omitempty"`
	ChunkID     string  `json:"chunkId,omitempty"`
	ChunkIndex  int     `json:"chunkIndex"`
	TotalChunks int     `json:"totalChunks"`
	ContextText string  `json:"contextText,omitempty"` // Hosted only.
}

// Hits answers a Search, best first.
type Hits struct {
	Results []Hit `json:"results"`
}

// KnowledgeFile is one state of one file.
type KnowledgeFile struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
}

// Digest names some bytes. It is short, as a folder's files are listed by the thousand.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}

// KnowledgeVersion is the digest of a set of files, in any order.
func KnowledgeVersion(files []KnowledgeFile) string {
	lines := make([]string, len(files))
	for i, file := range files {
		lines[i] = file.Name + "\x00" + file.Digest
	}
	slices.Sort(lines)
	return Digest([]byte(strings.Join(lines, "\x00")))
}

// Chunk is a passage as it is indexed.
type Chunk struct {
	HeadingPath string `json:"headingPath,omitempty"`
	Page        int    `json:"page,omitempty"`
	Content     string `json:"content"`
}

// NewDocument is a file that has been cut into passages, or could not be.
type NewDocument struct {
	KnowledgeFile
	Size    int64   `json:"size"`
	Chunks  []Chunk `json:"chunks,omitempty"`
	Problem string  `json:"problem,omitempty"`
}

// KnowledgeQuery asks what is stored of an agent's documents.
type KnowledgeQuery struct {
	Agent   string `path:"agent"`
	Version string `query:"version"`
}

// StoredKnowledge is every file that any version of an agent's documents has had.
type StoredKnowledge struct {
	HasVersion bool         `json:"hasVersion"` // The one that was asked about.
	Files      []StoredFile `json:"files"`
}

// StoredFile is a file that need not be sent again, unless it failed.
type StoredFile struct {
	KnowledgeFile
	Failed bool `json:"failed,omitempty"`
	Past   bool `json:"past,omitempty"` // It is not in the asset's current version.
}

// RecordedAsset is an attached asset as a run found it.
type RecordedAsset struct {
	ID      string `json:"id"`
	Version string `json:"version"`
}

const (
	assetPath     = "/assets/{asset}"
	knowledgePath = "/agents/{agent}/knowledge"
	knowledge     = "definition.knowledge"
)

var (
	ListAssets    = Op[Paging, Page[AssetInfo]]{Method: "GET", Path: "/assets", Scope: ReadAgents}
	UploadAsset   = Op[AssetUpload, SavedAsset]{Method: "POST", Path: "/assets:file", Scope: WriteAgents, Upload: true}
	GetAsset      = Op[AssetRef, AssetInfo]{Method: "GET", Path: assetPath, Scope: ReadAgents}
	UpdateAsset   = Op[AssetPayload[AssetChanges], SavedAsset]{Method: "PATCH", Path: assetPath, Scope: WriteAgents}
	DeleteAsset   = Op[AssetRef, None]{Method: "DELETE", Path: assetPath, Scope: WriteAgents}
	SearchAsset   = Op[AssetPayload[Search], Hits]{Method: "POST", Path: assetPath + ":search", Scope: ReadAgents}
	ListDocuments = Op[DocumentQuery, Page[AssetDocument]]{Method: "GET", Path: assetPath + "/documents", Scope: ReadAgents}
	// ListAssetOperations is what the official client waits on. Our engine indexes at once, and so lists none.
	ListAssetOperations = Op[AssetPage, Page[None]]{Method: "GET", Path: assetPath + "/operations", Scope: ReadAgents}

	GetKnowledge = Op[KnowledgeQuery, StoredKnowledge]{Method: "GET", Path: knowledgePath, Scope: ReadAgents, Feature: knowledge}
	// AddKnowledge stores documents, which no search finds until a version has them.
	AddKnowledge = Op[AgentPayload[[]NewDocument], None]{
		Method: "POST", Path: knowledgePath + "/documents", Scope: WriteAgents, Feature: knowledge,
	}
	// AddKnowledgeVersion makes stored documents a version, which a body can then name.
	AddKnowledgeVersion = Op[AgentPayload[[]KnowledgeFile], None]{
		Method: "POST", Path: knowledgePath + "/versions", Scope: WriteAgents, Feature: knowledge,
	}
)
