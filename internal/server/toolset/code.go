package toolset

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/server/access"
	"fruxon/internal/tool/python"
)

// ApproveCode installs a Python tool's packages, and then stores an admin's approval. So one that cannot be installed is not approved.
func (k Kinds) ApproveCode(ctx context.Context, who api.Principal, request api.CodeApprovalPayload) (api.IntegrationTool, error) {
	_, tool, err := k.Stores.Integrations.Find(ctx, who, request.IntegrationToolRef)
	if err != nil {
		return api.IntegrationTool{}, err
	}
	approval, err := k.Egress.ApproveCode(who, tool, request.Body)
	if err != nil {
		return api.IntegrationTool{}, err
	}
	if err := k.Python.Install(ctx, python.Tool(tool.NewIntegrationTool)); err != nil {
		return api.IntegrationTool{}, err
	}
	return k.Stores.Integrations.SetApproval(ctx, who, tool, approval)
}

// RevokeCodeApproval takes a Python tool's packages and network from the runs that start after it.
func (k Kinds) RevokeCodeApproval(ctx context.Context, who api.Principal, ref api.IntegrationToolRef) (api.IntegrationTool, error) {
	if err := access.MayJudgeCode(who); err != nil {
		return api.IntegrationTool{}, err
	}
	_, tool, err := k.Stores.Integrations.Find(ctx, who, ref)
	if err != nil {
		return api.IntegrationTool{}, err
	}
	return k.Stores.Integrations.SetApproval(ctx, who, tool, nil)
}
