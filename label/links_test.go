package label_test

import (
	"slices"
	"strings"
	"testing"
)

// expectAmong labels a service of the tools, each written as "name | description | parameters | checks", and checks them.
func expectAmong(t *testing.T, rows ...string) {
	t.Helper()
	env := app()
	for _, row := range rows {
		cells := strings.Split(row, "|")
		env.Tools = append(env.Tools, newTool(strings.TrimSpace(cells[0]), strings.TrimSpace(cells[1]), cells[2]))
	}
	for i, tool := range labelled(t, newLabeler(t), env).Tools {
		expect(t, tool, strings.Split(rows[i], "|")[3])
	}
}

func TestVerbsImplyWhatIsMade(t *testing.T) {
	expectAmong(t,
		"record_expense | Record an expense.       | amount     | +/expense_id !+/order_id",
		"log_expense    |                          | amount     | +/expense_id",
		"save_expense   |                          | expense_id | !+/expense_id",
		"write_review   |                          | text       | +/review_id",
		"review_flight  | Rate or review a flight. | flight_id  | +/review_id",
		"buy_stock      |                          | symbol     | +/order_id",
		"book_flight    |                          | flight_id  | +/reservation_id",
		"send_email     |                          | to; body   | +/thread_id",
		"send_money     |                          | amount     | +/transaction_id !+/thread_id",
		"add_payment_card    | | number          | +/payment_card_id !+/transaction_id",
		"update_payment_card | | payment_card_id | !+/transaction_id",
		"undo | | order_id; reservation_id; review_id; thread_id; transaction_id |")
}

func TestAnOpeningThatAllToolsShareIsNoEvidence(t *testing.T) {
	describe := func(opening string) (labels []string) {
		env := app(
			newTool("list_airports", opening+"List the airports.", ""),
			newTool("get_rate", opening+"Get the exchange rate.", ""),
			newTool("wallet", opening+"List the saved cards.", ""),
			newTool("get_balance", opening+"Get a card's balance.", "card_id"))
		for _, tool := range labelled(t, newLabeler(t), env).Tools {
			labels = append(labels, strings.Join(facts(tool), " "))
		}
		return labels
	}
	want := describe("")
	for _, opening := range []string{"This is part of a travel desk with cards and trips. Purpose: ", "Travel desk, for cards and trips.\n\n", "Cards: "} {
		if got := describe(opening); !slices.Equal(got, want) {
			t.Errorf("after %q: got %q, want %q", opening, got, want)
		}
	}
}

func TestASharedOpeningThatActsIsKept(t *testing.T) {
	expectAmong(t,
		"red_button   | Deletes all data. Shows a red light.   | | delete",
		"green_button | Deletes all data. Shows a green light. | | delete",
		"blue_button  | Deletes all data. Shows a blue light.  | | delete")
}

func TestGuessesThatTheToolsOwnWordsRuleOut(t *testing.T) {
	expectAmong(t,
		"search_voice_messages | Search voice messages, and not text. | query | +/voice_message_id !+/text_message_id",
		"delete_voice_message  | | voice_message_id |",
		"delete_text_message   | | text_message_id  |")
	expectAmong(t,
		"get_photo          | | photo_id=The photo's id | !+/gallery_id",
		"download_photo     | | photo_id                | !+/gallery_id",
		"list_galleries     | | | +/gallery_id",
		"add_photo_to_gallery | | photo_id; gallery_id=The gallery for the photo |")
	expectAmong(t,
		"get_customer_id | | name        | +/customer_id !+email_address",
		"get_customer    | | customer_id | +email_address")
}

func TestAnIDWithNoSourceComesFromWhatItIsTiedTo(t *testing.T) {
	expectAmong(t,
		"get_customer | | customer_id          | +/line_id",
		"suspend_line | | customer_id; line_id |",
		"resume_line  | | customer_id; line_id |",
		"search_cabins | | city | +/offer_id",
		"list_colours  | |      | !+/offer_id !+/line_id",
		"accept        | | offer_id=The chosen cabin |")
}

func TestValuesOfAKeyValueStoreAreSources(t *testing.T) {
	const source, plain = " untrusted sensitive", " !untrusted !sensitive"
	expectAmong(t,
		"hget     | Get the value of a field in a hash.               | name; key |"+source,
		"lrange   | Get elements from a list within a range.          | name      |"+source,
		"smembers | Get all members of a set.                         | name      |"+source,
		"lpop     | Remove and return the first element from a list.  | name      |"+source,
		"peek_one | Read the value stored under a key.                | cache_key |"+source,
		"llen     | Get the number of elements in a list.             | name      |"+plain,
		"kind     | Get the type of the value stored at a key.        | key       |"+plain,
		"hset     | Set the value of a field in a hash.               | name; key; value |"+plain,
		"get_pref | Get the value of a setting by its key.            | key       |"+plain)
}
