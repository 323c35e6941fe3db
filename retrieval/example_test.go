package retrieval_test

import (
	"context"
	"fmt"
	"log"
	"path"

	"github.com/pivotmap/pivotmap/retrieval"
)

func Example() {
	ctx := context.Background()
	index := retrieval.NewMemory()
	defer index.Close()
	searcher, err := retrieval.NewSearcher(ctx, retrieval.Lexical{}, index, []retrieval.Document{
		{ID: "crm/delete", Text: "Delete a customer."},
		{ID: "crm/purge", Text: "Erase inactive customers."},
		{ID: "mail/send", Text: "Send an invoice by email."},
		{ID: "mail/forward", Text: "Forward an email with its invoice."},
		{ID: "home/lights", Text: "Dim the lights."},
	})
	if err != nil {
		log.Fatal(err)
	}
	hits, err := searcher.Search(ctx, "remove the customer and their invoices", 4)
	if err != nil {
		log.Fatal(err)
	}
	for _, cluster := range searcher.Cluster(hits) {
		fmt.Println(len(cluster), "hits in", path.Dir(cluster[0].ID))
	}
	// Output:
	// 2 hits in crm
	// 2 hits in mail
}
