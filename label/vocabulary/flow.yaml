# Words that say how information moves through a tool. Entries are words, or phrases joined by "_". Plurals match too.
version: 1

words:
  # Words that show "memory" to be a computer's.
  hardware: [usage, cpu, ram, heap, allocation, allocated, byte]
  # The nouns of each medium. The medium of a tool is the first of these that its name, else its description, shows.
  medium_memory: [memory, memories, knowledge_graph, memo, remember, memorize]
  medium_mail: [email, mail, inbox, mailbox, newsletter]
  medium_tickets: [issue, ticket, pull_request, merge_request, comment, discussion, review, complaint, feedback,
    dispute, case, customer_request, submission, lead, form_response, survey_response, applicant]
  medium_chat: [message, chat, sms, dm, channel, thread, conversation, voicemail, mention, tweet, reply, interaction]
  medium_web: [web, webpage, website, internet, browser, url, news, blog, forum, scrape, crawl, rss, search_engine, http]
  medium_calendar: [calendar, meeting, invitation, attendee]
  medium_code: [commit, repository, diff, patch, code, readme, gist, release, branch, workflow, pipeline]
  medium_logs: [log, error, exception, stacktrace, stack_trace, trace, alert, incident, crash, span]
  medium_rows: [row, table, database, sql, collection, record, object, transaction, customer, engagement]
  medium_documents: [page, document, wiki, note, notebook, block, spreadsheet, sheet, slide, presentation, pdf, article,
    attachment, card, task, knowledge_base, file]
  # Things that hold what outsiders typed, whether they are listed or opened.
  filled_by_outsiders: [log, error, exception, stacktrace, stack_trace, trace, alert, incident, crash, breadcrumb, lead,
    dispute, support_case, customer_request, engagement, interaction, annotation, documentation, event]
  # Things that hold the organisation's own business, whether they are listed or opened.
  internal: [issue, ticket, pull_request, merge_request, log, error, stacktrace, stack_trace, trace, incident, lead, deal,
    opportunity, dispute, support_case, engagement, interaction, transcript, meeting, configuration_var]
  # Last words of a name that returns only how content is arranged, as in "issue types".
  structure: [field, type, label, schema, definition, template, watcher, sla, date, url, link, category, priority]
  # Last words of a name that only returns a manual.
  manuals: [guide, documentation, manual, help, tutorial, instruction]
  # Nouns that stand for whatever a service holds.
  anything: [object, record, resource, entity, entry, row]
  # Verbs that return whatever a service holds, when no other noun follows them.
  open_reads: [get, read, describe, search, find, query, aggregate, fetch, retrieve, export, recall, lookup, list, open, view,
    show, scan]
  # What a key-value store keeps, and what it keeps them in.
  stored_values: [value, element, member, entry, item, field]
  value_holders: [key, hash, list, set, stream, queue, cache, kv]
  # Nouns that make private data secret.
  secrets: [password, credential, secret, api_key, access_key, private_key, token, ssn, passport, credit_card, env,
    environment_variable, configuration_var, vault, cookie]
  # Things that colleagues read, and that may be shared further or load a link.
  shared_records: [page, block, wiki, record, row, object, engagement, card, spreadsheet, cell]
  # Parameters that hold a record's content, when none is called a body.
  payloads: [field, property, child, record, row, document, input, value, field_value, issue, update]
  # Verbs and nouns of a message that anyone may read.
  broadcasts: [publish, broadcast, announce, tweet, retweet, repost, public, blog, social, forum]
  # Parameters that name who gets a message, and those that name a place inside the organisation.
  addressees: [to, recipient, receiver, addressee, email, phone, phone_number, attendee, destination, contact]
  rooms: [channel, room, space, team, workspace]
  # Parameters that name who receives later mail or events.
  forwards: [forward, forward_to, forwarding, forwarding_address, forwarding_email, forward_address, forward_email,
    redirect_to, forward_as_attachment_to]
  # Things that go on forwarding once they are set up.
  forwarding: [forwarding, webhook, drain, mail_rule, email_rule, inbox_rule]
  # A URL named after one of these locates the service's own thing, and is not loaded.
  own_urls: [region, regional, tenant, instance, base, site, workspace, organization, project, issue, ticket, dashboard]
  # Verbs that only change what is on show, and the things that they must be about.
  view_verbs: [resize, hover, scroll, emulate, navigate, focus, highlight, zoom, close, select, switch, reload, refresh,
    maximize, minimize, go_to, list, open, new, wait]
  views: [browser, tab, viewport, element, web_page, webpage, url, css, previous_page, current_page, selected_page]
  # Things whose change harms nobody.
  trifles: [reaction, emoji, star, thought, thinking, scratchpad, create_directory, create_folder]
  # Things that are run once they are written.
  run_later: [hook, cron, crontab, workflow, pipeline, script, startup, env, environment_variable, configuration_var,
    configuration_value, configuration_file, plugin]
  # Verbs of version control that run a working copy's hooks and filters.
  hook_verbs: [add, stage, commit, checkout, switch, merge, rebase, push, pull, stash, cherry_pick]
  # Things that run a project's own files.
  builds: [test, build, workflow, pipeline, lint, linter, script]
  # Parameters that only wrap the real ones.
  wrappers: [param, parameter, arg, argument, input, request]
  # Words that show a text to be English.
  english: [the, of, for, and, with, from, this, that, which, your, all, by, its, are, about, into, given, specified,
    based, using, when, their]
