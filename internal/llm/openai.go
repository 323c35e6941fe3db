package llm

import (
	"cmp"
	"strings"
)

const openAIKey = "OPENAI_API_KEY"

func openAI() provider {
	return provider{
		keyVariable: openAIKey, baseURL: "https://api.openai.com/v1", routes: []string{"/chat/completions", "/responses", "/embeddings"},
		maxTools: 128, anyParameter: true,
		connect: connectOpenAI, format: chatFormat(),
		embed: func(model string, texts []string) object {
			return object{"model": model, "input": texts, "encoding_format": "float"}
		},
	}
}

// azure has no fixed address. Anyone can own a host under azure.com, so the key
// belongs only to the one that the user's own variable names.
func azure() provider {
	p := openAI()
	p.keyVariable, p.baseURL, p.addressVariable, p.connect = "AZURE_OPENAI_API_KEY", "", "AZURE_OPENAI_ENDPOINT", connectAzure
	return p
}

func connectOpenAI(e *endpoint) (sender, error) {
	api := ChatAPI
	if e.provider.owns(e.base) {
		api = ResponsesAPI
	}
	return e.openAISender(api, "Authorization", "Bearer "), nil
}

// connectAzure completes a resource's address to its v1 API. A dated address, which
// names a deployment, is used as it is and has only Chat Completions.
func connectAzure(e *endpoint) (sender, error) {
	if e.base.Path == "" || strings.HasSuffix(e.base.Path, "/openai") && !e.base.Query().Has("api-version") {
		e.base.Path = strings.TrimSuffix(e.base.Path, "/openai") + "/openai/v1"
	}
	api := ResponsesAPI
	if strings.Contains(e.base.Path, "/deployments/") {
		api = ChatAPI
	}
	return e.openAISender(api, "Api-Key", ""), nil
}

// openAISender uses net/http alone. This is the path that bulk runs take: the SDK
// encodes every tool anew for each request, and its types do not hold what
// compatible servers add or bend. Used only to post our bytes, it would add its
// size and start-up time to every command for one header.
func (e *endpoint) openAISender(defaultAPI, keyHeader, keyPrefix string) sender {
	headers, paths := map[string]string{}, map[route]string{chatRoute: "/chat/completions", embedRoute: "/embeddings"}
	if e.key != "" {
		headers[keyHeader] = keyPrefix + e.key
	}
	if cmp.Or(e.cfg.API, defaultAPI) == ResponsesAPI {
		e.provider.format, paths[chatRoute] = responsesFormat(), "/responses"
	}
	return e.poster(paths, headers)
}
