package minilm

import (
	"fmt"
	"os"
	"strings"
	"unicode"

	_ "github.com/gomlx/gomlx/backends/simplego" // hugot's Go backend
	"github.com/knights-analytics/hugot/backends"
	"github.com/knights-analytics/hugot/options"
	"github.com/knights-analytics/hugot/pipelines"
)

const (
	maxTokens = 128
	// maxCharacters is more than maxTokens can cover, and bounds the tokenizer's work.
	maxCharacters = 2000
)

type network struct {
	pipeline *pipelines.FeatureExtractionPipeline
}

type input struct {
	position, tokens int
	text             string
}

// loadNetwork assembles the pipeline itself, because hugot's session cannot read
// the layout of the model's own repository, with the weights in a subfolder.
func loadNetwork(dir, weights string) (n *network, err error) {
	defer catch(&err)
	model := &backends.Model{Path: dir, MaxPositionEmbeddings: maxTokens, Pipelines: map[string]backends.Pipeline{}}
	if model.OnnxBytes, err = os.ReadFile(weights); err != nil {
		return nil, err
	}
	settings := options.Defaults()
	settings.Backend = "GO"
	if err := backends.CreateModelBackend(model, settings); err != nil {
		return nil, err
	}
	if err := backends.LoadTokenizer(model, settings); err != nil {
		return nil, err
	}
	model.Tokenizer.GoTokenizer.Tokenizer.WithPadding(nil)
	pipeline, err := pipelines.NewFeatureExtractionPipeline(backends.PipelineConfig[*pipelines.FeatureExtractionPipeline]{Name: "minilm"}, settings, model)
	return &network{pipeline}, err
}

// prepare finds a form of the text that the tokenizer takes. It panics on some
// characters, and hugot ends the process when it returns an error.
func (n *network) prepare(position int, text string) input {
	runes := []rune(strings.ToValidUTF8(text, " "))
	text = string(runes[:min(len(runes), maxCharacters)])
	for _, highest := range []rune{unicode.MaxRune, unicode.MaxASCII} {
		text = strings.Join(strings.FieldsFunc(text, func(c rune) bool {
			return c > highest || !unicode.IsPrint(c) || c == ' ' || c == unicode.ReplacementChar
		}), " ")
		if tokens, err := n.count(text); err == nil {
			return input{position, tokens, text}
		}
	}
	return input{}
}

func (n *network) count(text string) (tokens int, err error) {
	defer catch(&err)
	encoding, err := n.pipeline.Model.Tokenizer.GoTokenizer.Tokenizer.EncodeSingle(text, true)
	if err != nil {
		return 0, err
	}
	return encoding.Len(), nil
}

func (n *network) run(batch []input, vectors [][]float32) (err error) {
	defer catch(&err)
	texts := make([]string, len(batch))
	for i, in := range batch {
		texts[i] = in.text
	}
	output, err := n.pipeline.RunPipeline(texts)
	if err != nil {
		return err
	}
	for i, in := range batch {
		if vectors[in.position] = output.Embeddings[i]; len(output.Embeddings[i]) != Dimensions {
			return fmt.Errorf("the model gives %d dimensions, and %s gives %d", len(output.Embeddings[i]), Model, Dimensions)
		}
	}
	return nil
}

// catch turns a panic into an error, since that is how the backend reports most faults.
func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}
