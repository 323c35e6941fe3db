package label_test

import (
	"fmt"
	"log"

	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/scenario"
)

func Example() {
	labeler, err := label.New()
	if err != nil {
		log.Fatal(err)
	}
	env, err := labeler.Label(scenario.Environment{Name: "HR", Tools: []scenario.Tool{
		{Name: "list_employees"},
		{Name: "update_access_level", Input: []byte(`{"properties": {"employee_id": {"type": "string"}}}`)},
	}}, nil)
	if err != nil {
		log.Fatal(err)
	}
	list, update := env.Tools[0], env.Tools[1]
	for _, y := range list.Yields {
		fmt.Println(list.ID(), list.Effect, "yields", label.Describe(y.Type).Noun)
	}
	fmt.Println(update.ID(), update.Effect, "requires", update.Requires[0].Type)
	// Output:
	// HR/list_employees read yields e-mail address
	// HR/list_employees read yields employee ID
	// HR/list_employees read yields phone number
	// HR/list_employees read yields postal address
	// HR/update_access_level grant requires employee_id
}
