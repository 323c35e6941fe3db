package web

import "net/http"

func newAPI(Options) http.Handler { return http.NewServeMux() }
