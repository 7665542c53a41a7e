package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"mime/multipart"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

func (s *Server) routeAssets(app *App) {
	assets := app.Stores.Assets
	mayRead := func(ctx context.Context, call call) error {
		return app.Door.MayReadAsset(ctx, call.who, call.wire.Path["asset"])
	}
	mayChange := func(ctx context.Context, call call) error {
		return app.Door.MayChangeAsset(ctx, call.who, call.wire.Path["asset"])
	}
	mayRun := func(ctx context.Context, call call) error {
		return app.Door.MayRun(ctx, call.who, call.wire.Path["agent"])
	}
	handle(s, api.ListAssets, assets.List)
	handle(s, api.UploadAsset, s.uploadAsset)
	handle(s, api.GetAsset, assets.Get)
	handle(s, api.UpdateAsset, assets.Update, mayChange)
	handle(s, api.DeleteAsset, assets.Delete, mayChange)
	handle(s, api.SearchAsset, assets.SearchOne, mayRead)
	handle(s, api.ListDocuments, assets.Documents, mayRead)
	handle(s, api.ListAssetOperations, func(ctx context.Context, who api.Principal, page api.AssetPage) (api.Page[api.None], error) {
		_, err := assets.Get(ctx, who, page.AssetRef)
		return api.Page[api.None]{Items: []api.None{}}, err
	})
	handle(s, api.GetKnowledge, assets.Knowledge, s.agentExists, mayRun)
	handle(s, api.AddKnowledge, assets.AddKnowledge, s.agentExists)
	handle(s, api.AddKnowledgeVersion, assets.AddKnowledgeVersion, s.agentExists)
}

// uploadAsset cuts the file here, as the official client sends it whole.
func (s *Server) uploadAsset(ctx context.Context, who api.Principal, upload api.AssetUpload) (api.SavedAsset, error) {
	form, err := readUpload(upload)
	if err != nil {
		return api.SavedAsset{}, exitcode.New(exitcode.Validation, "invalid_request", "The upload is invalid: %w.", err).
			WithHint("Send multipart/form-data, with one part named file.")
	}
	if form.options.Vectorize {
		return api.SavedAsset{}, exitcode.New(exitcode.Validation, "unsupported_capability", "Our engine makes no embeddings.").
			WithHint("Leave out --vectorize. The file is searched by its words.")
	}
	document := api.CutDocument(ctx, form.name, form.data)
	if document.Problem != "" {
		return api.SavedAsset{}, exitcode.New(exitcode.Validation, "document_unreadable", "%s", document.Skipped()).
			WithHint("Upload Markdown, text, HTML or CSV, or a PDF where the server has pdftotext.")
	}
	asset, err := s.app.Stores.Assets.Create(ctx, who, document)
	return api.SavedAsset{Asset: asset}, err
}

type uploadForm struct {
	name    string
	data    []byte
	options api.UploadOptions
}

func readUpload(upload api.AssetUpload) (form uploadForm, err error) {
	_, parameters, err := mime.ParseMediaType(upload.ContentType)
	if err != nil {
		return form, err
	}
	parts := multipart.NewReader(bytes.NewReader(upload.Body), parameters["boundary"])
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) && form.name == "" {
			return form, errors.New("it has no file with a name")
		}
		if errors.Is(err, io.EOF) {
			return form, nil
		}
		if err != nil {
			return form, err
		}
		switch name := part.FormName(); {
		case name == "payload":
			err = json.NewDecoder(part).Decode(&form.options)
		case name == "file" && form.name != "":
			err = errors.New("it has more than one file")
		case name == "file":
			form.name = part.FileName()
			form.data, err = io.ReadAll(part)
		}
		if err != nil {
			return form, err
		}
	}
}
