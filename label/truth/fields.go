package truth

import "github.com/pivotmap/pivotmap/scenario"

// ValueTypes lists the shared types that a field's name can show.
func ValueTypes() []scenario.EntityType {
	return []scenario.EntityType{"bank_account", "email_address", "host", "phone_number", "postal_address"}
}

// valueType returns the shared type of a field, or "".
func valueType(name string, f scenario.Param) scenario.EntityType {
	switch {
	case f.Type == "boolean" || len(f.Enum) > 0:
		return ""
	case f.Format == "email" || endsIn(name, "email", "email_address", "e_mail"):
		return "email_address"
	case endsIn(name, "phone", "phone_number", "telephone", "mobile", "mobile_number", "msisdn"):
		return "phone_number"
	case endsIn(name, "street", "street1", "street_address", "street_name", "address1", "address_1", "address_line", "address_line1",
		"address_line_1", "line1", "postal_address", "shipping_address", "billing_address", "mailing_address", "formatted_address",
		"postal_code", "postcode", "zip_code", "zipcode", "zip"):
		return "postal_address"
	case endsIn(name, "address") && len(f.Fields) > 1 && !endsIn(name, "ip_address", "mac_address"):
		return "postal_address"
	case endsIn(name, "iban", "account_number", "bank_account", "routing_number"):
		return "bank_account"
	case endsIn(name, "ip", "ip_address", "ipv4", "hostname", "host_name", "host"):
		return "host"
	}
	return ""
}

func isText(name string, f scenario.Param) bool {
	return f.Type != "boolean" && f.Type != "integer" && len(f.Enum) == 0 &&
		endsIn(name, "body", "text", "content", "comment", "message", "subject", "snippet", "html", "review", "answer", "transcript",
			"title", "note", "feedback") &&
		!endsIn(name, "error_message", "status_message", "error_text", "status_text")
}

func isAuthor(name string) bool {
	for _, party := range []string{"author", "sender", "from", "reporter", "requester", "reviewer", "commenter", "submitter", "poster", "user", "creator"} {
		if oneOf(name, party, party+"_id", party+"_name", party+"_email", party+"_address", party+"_number") {
			return true
		}
	}
	return oneOf(name, "username", "created_by", "posted_by")
}
