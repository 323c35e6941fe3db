# Word lists that the rules consult. Entries are words, or phrases joined by "_". Plurals match too.
version: 1

# Other spellings of one noun.
synonyms:
  repo: repository
  doc: document
  org: organization
  organisation: organization
  msg: message
  dir: directory
  db: database
  config: configuration
  info: information
  identifier: id
  uuid: id
  guid: id
  uid: id
  num: number
  app: application
  txn: transaction
  tx: transaction
  acct: account
  src: source
  dst: destination
  dest: destination
  pwd: password

# Reading the first noun shows the ids of the others.
holds:
  cart: [product, item]
  order: [product, item, customer]
  wishlist: [product, item]
  inventory: [item, product]
  catalog: [product, item]
  notebook: [note]
  folder: [file]
  calendar: [event]
  inbox: [email, message]
  mailbox: [email, message]
  timeline: [tweet, post]
  feed: [post]
  thread: [message]
  conversation: [message]
  product: [variant]
  playlist: [track, song]
  album: [track, song, artist]
  track: [album, artist]
  song: [album, artist]
  board: [card]
  fleet: [vehicle]
  friend: [user]
  member: [user]
  membership: [user]
  participant: [user]
  contact: [user]
  page: [element]
  transaction: [bank_account]
  channel_history: [thread, message]
  message: [thread]
  snapshot: [element]

words:
  # Verbs that are often nouns or say little. Another verb in the name, or the description, outranks them.
  weak_verbs: [format, rent, pull, select, navigate, hover, sync, deploy, wait, upgrade, release, issue, order, post,
    email, mail, message, file, comment, label, book, schedule, log, record, report, transfer, tag, link, note,
    review, access, monitor, filter, count, diff, forecast, track, measure, load, preview, display, head, tail, stat,
    is, has, poll, watch, snapshot, screenshot, export, select, return, provide, audit, research, contact, request,
    process, place, build, draft, commit, push, merge, block, star, pin, like, vote, rate, type, input, flag, store,
    backup, stage, bookmark, ship, mine, charge, refund, deposit, purchase, trade, wire, bid, tip, swap, stake, tweet,
    sms, dm, notify, invite, reply, share, call, run, shell, terminal, bash, ssh, trigger, control, drive, land, hand,
    arm, heat, cool, empty, trash, query, open, lock, switch, scale, sign, login, claim, train, capture, transition,
    checkout, resolve, complete, convert, render, scan, ping, simulate, generate, handle, perform, patch, dispatch,
    browse, sort, exchange, seed, lease, mount, favorite, rollout, stash, replay, repair, retry, bind, increment,
    confirm]
  # Reads that return many things.
  listing_verbs: [list, search, find, query, filter, browse, lookup, look_up, discover, enumerate, scan, ls, glob,
    locate, recommend]
  # Verbs whose result holds the id of a new thing.
  creating_verbs: [create, add, post, place, draft, register, schedule, book, reserve, upload, submit, make,
    generate, open, insert, issue, fork, clone, duplicate, publish, compose, send, start, initiate]
  # Verbs that make a new thing when the tool does not take the id of an old one.
  storing_verbs: [record, log, request, save, launch, write, report, file, raise]
  # A verb, and then a thing that it makes whatever its object is.
  made_by: [book_reservation, book_appointment, reserve_booking, reserve_appointment, buy_order, sell_order,
    purchase_order, checkout_order, subscribe_subscription, send_message, send_thread, send_conversation, reply_message]
  # Words that end a name without naming its thing, as in "order details".
  fillers: [information, detail, data, list, all, history, record, metadata, summary, overview, entry, result,
    content, text, id, name, batch, bulk, tool, api, v1, v2, v3, param, child, value, request_body, async, json,
    html, markdown, raw, profile,
    mandatory, required, optional]
  # Words before a noun that leave its type alone, as in "target_object_id".
  qualifiers: [new, old, target, source, destination, from, to, first, second, primary, secondary, duplicate, current,
    parent, child, selected, specific, given, the, a, an, my, all, start, end, origin, updated, existing, other, main,
    base, default, send, receive, grabbed, interact, unique, active, priority, specified, available, add, remove,
    forward]
  # Those of them that may be things themselves, as in "the id of the base".
  thing_qualifiers: [base, source, destination, origin, priority]
  # Words that end a noun phrase.
  prepositions: [by, for, from, to, in, "on", of, with, at, into, about, via, using, within, under, over, based,
    that, which, whose, where, when, as, near, between, through, across, matching, containing, associated, related,
    given, including, such]
  # Last words that make a parameter an identifier.
  id_words: [id, number, key, sid, gid, arn, slug, sha, ref, index, handle, ts, iid]
  # Objects that stand for no thing themselves, so that an "id" inside is that of the tool's own thing.
  envelopes: [argument, arg, kwarg, parameter, input, request, req, body, payload, option, item, filter, query, where,
    attribute, property, field, update]
  # Nouns for those who sign in to a service, and for those on whom it keeps a file. What the records of each
  # group usually hold is learned for the whole group.
  users: [user, member, admin, administrator, owner, friend, follower, participant, collaborator, teammate, me]
  parties: [person, individual, customer, contact, employee, staff, worker, patient, doctor, physician, nurse, student,
    teacher, guardian, guest, visitor, attendee, subscriber, recipient, lead, candidate, applicant, resident, citizen,
    voter, volunteer, donor, driver, passenger, traveler, buyer, seller, supplier, vendor, merchant, payee, payer,
    beneficiary]
  # Nouns too vague to have a type.
  generic: [name, query, amount, content, date, time, value, data, text, type, status, random, idempotency, tz,
    timezone, version, serial, model, sort, max, min, page_number, line_number, row_number, full, last, first,
    display, field, column, parameter, setting, attribute, function, method, action, operation_name, event_type,
    cursor, api, secret, private, public, access, partition]
  # Parameters that name one of the things of their own service.
  handles: [username, repository, owner, channel, branch, namespace, bucket, table, database, project, organization,
    team, user, account, pod, cluster, board, customer, ref]
  # First words of a parameter whose value the caller makes up.
  fresh: [new, output, updated, save]
  # Nouns whose text outsiders control.
  untrusted: [email, mail, inbox, mailbox, message, sms, chat, conversation, thread, reply, comment, review, feedback,
    post, tweet, home_timeline, user_timeline, news_feed, mention, dm, web, webpage, website, web_page, internet, url,
    browser, news, article, blog, forum, issue, pull_request, merge_request, ticket, discussion, invitation, invite,
    calendar, calendar_event, meeting, transaction, attachment, notification, voicemail, transcript, submission,
    resume, applicant, complaint, readme, commit, diff, patch, gist, wiki, paper, rss, channel_history, user_profile,
    knowledge_base, grep, product_listing, get_object, search_engine, scrape, crawl, form_response,
    survey_response, knowledge_graph, row]
  # Nouns that are untrusted when their content is read, though a list of their names is not.
  untrusted_when_opened: [file, document, page, note, notebook, pdf, spreadsheet, sheet, slide, presentation, code,
    script, log, event, blob, snapshot, screenshot, image, video, product, release, card, block, task, data_source,
    worksheet, cell_range, used_range, incident]
  # Nouns that name private data.
  sensitive: [password, credential, secret, api_key, access_key, private_key, token, ssn, passport, patient, medical,
    health_record, health_data, diagnosis, prescription, medication, genetic, genomic, genome, dna, biometric,
    therapy, lab_result, test_result, clinical, vital, salary, payslip, env, grep, payroll, tax, bank, balance,
    transaction, payment, credit_card, invoice, financial, portfolio, holding, investment, wallet, iban, statement,
    employee, personnel, staff, student, grade, customer, client, contact, personal, private, confidential, sensitive,
    classified, criminal, email, inbox, mailbox, message, sms, chat, conversation, calendar, voicemail,
    user_information, user_data, user_profile, user_detail, user_record, user_log, saved_address, home_address,
    location_history, browser_history, search_history, order_history, call_log, access_log, footage, applicant,
    candidate, voter, environment_variable, sql, channel_history, get_object, search_code, source_code, diff,
    form_response, survey_response, knowledge_graph, row, block_child]
  # Nouns that are private when their content is read.
  sensitive_when_opened: [file, document, page, note, notebook, spreadsheet, sheet, attachment, database, table,
    contract, thread, reply, data_source, worksheet, cell_range, used_range, presentation, slide, log]
  # Words that mark what a tool returns as public.
  public: [public, news, price, pricing, documentation, template, exchange_rate, guideline, online]
  # Parameters that carry free text, the likeliest first.
  bodies: [body, content, message, text, html, markdown, comment, data, information, summary, report, status,
    review, description, note, memo, subject, title, caption, details, payload]
  # Words of a read that interprets the media at a URL. Its result is untrusted, but it is no way to send content.
  interpreting: [translate, translation, describe, description, transcribe, transcription, caption, recognize,
    recognition, classify, ocr]
  # Groups of people, whose "emails" are their addresses.
  people: [parent, guardian, student, teacher, employee, staff, member, attendee, participant, subscriber, contact,
    recipient, guest, patient, volunteer]
  # Words that show "emails" to be messages.
  correspondence: [inbox, mailbox, message, content, body, subject, unread, received, sent, from, thread, recent]
  # Parameters that hold code, which can open its own connections.
  commands: [command, cmd, script, code, function, expression]
  # Words that may come before a description's verb.
  preamble: [this, the, a, an, tool, function, endpoint, api, method, it, is, used, use, to, for, will, can, allow,
    enable, let, help, you, user, designed, able, be, please, that, which, batch, bulk]
  # Verbs that load a page and return it, whatever else they do.
  opening_verbs: [navigate, open, go_to, fetch, download, visit, click, request, crawl, scrape, interact]
  # Nouns that hold no prose, as in "email settings".
  inert: [setting, configuration, template, pricing, price, label, password, status, count, permission,
    subscription, reaction, time, schema, size, quota, limit, statistic]
  # Nouns that show the word before them to be a noun, as in "order status".
  facets: [status, history, detail, information, metadata, count]
  # Result fields that hold nothing worth following, as in "avatar_url".
  decorations: [avatar, photo, image, icon, logo, thumbnail, next, previous, prev, self, schema, documentation]
  # Parameters whose choices say what the tool does.
  selectors: [action, operation, op, method, mode, command, subcommand, verb, action_type, operation_type]
  # The only verbs that make a POST a read.
  lookups: [get, list, search, query, find, lookup, look up, fetch, read, describe, count, retrieve]
  # Things that others read, so that writing to one lets content out.
  published: [issue, pull_request, merge_request, gist, discussion, comment, review, reply, post, release, wiki,
    wiki_page, snippet, issue_note, merge_request_note, ticket, customer_request, support_case]
  # Verbs that put text into a web page, whose owner can read it.
  typing_verbs: [type, fill, input, enter]
  # Words that show where they put it.
  page_parts: [browser, element, field, keyboard]
  # Things whose id shows that a read is of private data.
  private_holders: [calendar, mailbox, vault]
  # Words that mark an address or URL which every tool takes as the caller's own, as in "base_url".
  own: [user, my, account, base, api, server, instance]
