package cli

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestServeAnswersInAnEmptyFolderAndStopsCleanly(t *testing.T) {
	for name, chosen := range map[string]string{"random token": "", "chosen token": "chosen-token"} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			t.Setenv(tokenVariable, chosen)
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			printed, stdout := io.Pipe()
			exit := make(chan int, 1)
			go func() {
				exit <- execute(ctx, []string{"serve", "--addr", "127.0.0.1:0", "--json"}, stdout, t.Output())
				stdout.Close()
			}()
			var at serving
			if err := json.NewDecoder(printed).Decode(&at); err != nil {
				t.Fatal(err)
			}
			go func() { _, _ = io.Copy(io.Discard, printed) }()
			if (at.Token == "") == (chosen == "") || strings.Contains(at.Link, "#token=") != (chosen == "") {
				t.Errorf("only a random token may be printed, and got %+v", at)
			}
			for _, path := range []string{"/ui/api/status", "/v1/openapi.json"} {
				if with, without := statusOf(t, at.URL+path, at.Token+chosen), statusOf(t, at.URL+path, "wrong"); with != 200 || without != 401 {
					t.Errorf("%s answers %d with the token and %d without", path, with, without)
				}
			}
			stop()
			if code := <-exit; code != 0 {
				t.Errorf("exit code %d", code)
			}
		})
	}
}

func statusOf(t *testing.T, url, token string) int {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}
