package label

import "slices"

// input is a parameter at any depth. Its Name is a path such as "params.order_id",
// and it is Required only when each object around it is too.
type input struct {
	param
	// holder is the noun of the object that holds it, as "customer" holds
	// "customer.id". It is empty at the top, and inside an object that only wraps arguments.
	holder phrase
}

// inputsOf returns the tool's parameters, each followed by those nested in it.
func (x *lexicon) inputsOf(r *reading) []input {
	inputs := make([]input, 0, len(r.params))
	for _, p := range r.params {
		inputs = x.appendInput(inputs, input{param: p})
	}
	return inputs
}

func (x *lexicon) appendInput(inputs []input, outer input) []input {
	inputs = append(inputs, outer)
	if len(outer.Fields) == 0 {
		return inputs
	}
	holder := x.head(outer.name)
	if len(holder) == 0 || x.envelopes.hasWord(holder.last()) {
		holder = outer.holder
	}
	for _, field := range outer.Fields {
		if field.Schema["readOnly"] == true {
			continue // APIs reuse a result's schema for the request, and mark what the caller cannot set.
		}
		inner := input{param: x.readParam(field), holder: slices.Clip(holder)}
		inner.Name, inner.Required = outer.Name+"."+field.Name, outer.Required && field.Required
		inputs = x.appendInput(inputs, inner)
	}
	return inputs
}
