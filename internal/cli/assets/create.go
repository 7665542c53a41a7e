package assets

import (
	"bytes"
	"errors"
	"mime/multipart"
	"path/filepath"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

type createInput struct {
	File      string `flag:"file,f" required:"true" help:"A Markdown, text, HTML, CSV or PDF file. Its extension says which."`
	Name      string `flag:"name" value:"TEXT" help:"What to call the asset. Left out, the file's name."`
	Vectorize bool   `flag:"vectorize" help:"Hosted only: make embeddings. It needs the model and the config."`
	Model     string `flag:"embedding-model" value:"PROVIDER/MODEL" help:"Hosted only: the embedding model."`
	Provider  string `flag:"embedding-provider" value:"PROVIDER" help:"Hosted only: its provider, if the model's name has none."`
	Config    string `flag:"embedding-llm-config-id" value:"ID" help:"Hosted only: the provider config that has its key."`
}

func createCommand() command.Command {
	return command.Spec[createInput, api.SavedAsset]{
		Path: "assets create", Summary: "Make an asset of one file.", Effect: command.Write,
		Help:     "Attach it with definition.assetConfig. For a folder, or files that change, use definition.knowledge and fruxon apply.",
		Examples: []command.Example{{Command: "fruxon assets create --file prompt.md --name Handbook", Description: "Upload and index a file"}},
		Run:      create,
		IDs:      func(saved api.SavedAsset) []string { return []string{saved.Asset.ID} },
		Text:     func(p *render.Printer, saved api.SavedAsset) { p.Line("Created the asset %s.", saved.Asset.ID) },
	}
}

func create(c *command.Call, in createInput) (api.SavedAsset, error) {
	options, err := in.options()
	if err != nil {
		return api.SavedAsset{}, err
	}
	name, data, err := c.ReadFile(in.File)
	if err != nil {
		return api.SavedAsset{}, err
	}
	if in.File == "-" {
		name = "input.md"
	}
	upload, err := formOf(filepath.Base(name), data, options)
	if err != nil {
		return api.SavedAsset{}, err
	}
	saved, err := command.Do(c, api.UploadAsset, upload)
	if err != nil || strings.TrimSpace(in.Name) == "" {
		return saved, err
	}
	ref := api.AssetRef{Asset: saved.Asset.ID}
	named, err := command.Do(c, api.UpdateAsset, api.AssetPayload[api.AssetChanges]{AssetRef: ref,
		Body: api.AssetChanges{DisplayName: in.Name}})
	if err != nil {
		return saved, exitcode.From(err).WithHint("The asset %s was created, and has the file's name.", ref.Asset)
	}
	if named.Asset.ID != "" {
		saved.Asset = named.Asset
	}
	return saved, nil
}

func (in createInput) options() (api.UploadOptions, error) {
	options := api.UploadOptions{Vectorize: in.Vectorize, LLMConfigID: in.Config}
	if !in.Vectorize && in.Model+in.Provider+in.Config != "" {
		return options, exitcode.New(exitcode.Usage, "missing_flag", "The embedding options need --vectorize.").
			WithHint("Add it, or leave them out.")
	}
	if in.Model != "" {
		options.EmbeddingConfig = &api.EmbeddingConfig{Provider: in.Provider, Model: in.Model}
	}
	if provider, model, both := strings.Cut(in.Model, "/"); both && in.Provider == "" {
		options.EmbeddingConfig = &api.EmbeddingConfig{Provider: provider, Model: model}
	}
	return options, nil
}

func formOf(name string, data []byte, options api.UploadOptions) (api.AssetUpload, error) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	if err := form.WriteField("payload", string(jsontext.Of(options))); err != nil {
		return api.AssetUpload{}, err
	}
	part, err := form.CreateFormFile("file", name)
	if err != nil {
		return api.AssetUpload{}, err
	}
	_, err = part.Write(data)
	err = errors.Join(err, form.Close())
	return api.AssetUpload{ContentType: form.FormDataContentType(), Body: body.Bytes()}, err
}
