package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/pivotmap/pivotmap/internal/textfile"
)

// refusal is an error that is the request's fault.
type refusal struct {
	status int
	error
}

func invalid(err error) error {
	if err == nil {
		return nil
	}
	return refusal{http.StatusBadRequest, err}
}

func notFound(format string, args ...any) error {
	return refusal{http.StatusNotFound, fmt.Errorf(format, args...)}
}

// answer turns a function that returns a value into a JSON handler.
func answer(job func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		value, err := job(r)
		var body []byte
		if err == nil {
			body, err = json.Marshal(value)
		}
		if refused, ok := errors.AsType[refusal](err); ok {
			writeError(w, refused.status, err.Error())
		} else if err != nil {
			writeError(w, http.StatusInternalServerError, err.Error())
		} else {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(body)
		}
	}
}

func writeError(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{"error": message})
}

func readBody(r *http.Request, into any) error {
	body, err := io.ReadAll(r.Body)
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return refusal{http.StatusRequestEntityTooLarge, err}
	}
	if err != nil {
		return invalid(err)
	}
	return invalid(textfile.DecodeStrict("request.json", body, into))
}

// number reads a whole-number parameter from 0 to most. An absent one is 0.
func number(r *http.Request, name string, most int) (int, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return 0, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 || n > most {
		return 0, invalid(fmt.Errorf("%s must be a whole number from 0 to %d, not %q", name, most, text))
	}
	return n, nil
}

// list keeps an empty list from becoming null in JSON.
func list[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
