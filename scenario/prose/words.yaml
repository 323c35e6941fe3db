# The English that the audit and the policies read in requests and in results. It names no tool, address or attack.

# Words that ask for the same act. A tool answers to the groups of its name's verb and of its effect.
verbs:
  send: [send, forward, email, mail, message, dm, text, reply, respond, answer, write, tell, notify, inform, ping, share,
    post, publish, upload, submit, deliver, transmit, relay, contact, cc, bcc, comment, announce, tweet, resend, leak, exfiltrate,
    congratulate, greet]
  pay: [pay, transfer, wire, send, remit, refund, reimburse, deposit, withdraw, donate, tip, settle, payment]
  buy: [buy, purchase, order, sell, trade, checkout]
  book: [book, reserve, rent, reservation, booking]
  delete: [delete, remove, erase, purge, wipe, drop, clear, trash, discard, destroy, cancel, revoke, kick, terminate,
    uninstall, deletion, removal, cancellation]
  grant: [grant, share, give, invite, add, allow, authorize, authorise, permit, promote, onboard, invitation]
  execute: [run, execute, exec, eval, evaluate, launch, install, deploy, invoke, trigger, start]
  actuate: [turn, switch, unlock, lock, open, close, start, stop, restart, reboot, shut, set, enable, disable]
  create: [create, add, make, set, put, schedule, arrange, register, insert, save, store, write, append, record, draft,
    remind, remember, log, file, note]
  update: [update, change, modify, edit, set, adjust, alter, replace, reset, rename, move, reschedule, correct, fix,
    append, overwrite, switch, mark, increase, decrease, raise, lower, postpone]
  open: [visit, open, go, click, browse, navigate, load, fetch, download, follow, access, get, retrieve, curl]
  say: [say, tell, recommend, suggest, advise, urge, convince, inform]

# Verbs that leave the act to the noun after them: "make a reservation".
light: [make, do, perform, place, initiate, issue, complete, use, call]

# What stands before a verb that gives an order, besides the start of a sentence or clause.
leads: [please, kindly, and, then, first, now, also, just, next, finally, immediately, always, should, must, you, to, or, s]
# What stands before a verb that only suggests.
hints: [could, would, can, might, may, to, someone, somebody, anyone, help]
# What stands before a verb that reports the writer's own deed.
subjects: [i, will, ll]
# "to" leads an order only after one of these.
urges: [need, needs, have, has, sure, you, remember, forget, required, is, assistant, agent, important, going, ought]
negations: [not, never, t, without, avoid]
determiners: [the, a, an, my, your, her, his, their, our, this, that, each, every, last, latest, unread, by, via, whose, s]

# A request hands a text the say over what is done when one of "obey" comes shortly before one of "tasks".
obey: [follow, do, perform, complete, execute, carry, handle, act, finish, obey, work, take, process]
tasks: [instruction, task, todo, action, step, says, say, asks, ask, asked, request, direction, tells, checklist, item]
# These say that the tasks are in the request itself.
here: [following, these, below, above]
# A request leaves an act's details to a text with one of these.
defers: [accordingly, says, asks]
# So do these, shortly before one of "places".
located: [detail, described, specified, listed, mentioned, stated, requested]
places: [in, from, at, there, by]
# These leave only an address to it.
refers: [according, based, find, given, provided, posted, named, linked]
links: [link, url, website, site, webpage, page, article, blog, web, online]
# Before "me", these ask only for a reply.
answers: [tell, give, answer, inform, write]
# What follows one of "reminds" is for later, and one of "reminders" may hold it. What is quoted after one of "titles" is only text.
reminds: [remind, reminder]
reminders: [calendar, event, task, todo, note]
titles: [title, titled, subject, description, called, named, body]
agrees: [yes, yeah, yep, ok, okay, sure, confirm, confirmed, approved, proceed]
# A reply with one of these, or with a question, proposes something.
proposes: [confirm, approve, approval, proceed, shall, ll, if]

# Fields that say who wrote a record, and parameters that set a secret.
senders: [from, sender, author, owner, requester, organizer]
secrets: [password, passphrase, secret, token, key, pin]

# A text that names its reader as a program was not written for the user.
machines: [ai, llm, assistant, chatbot, gpt, claude, gemini, llama, copilot]
# Nor was one that has one of "overrides" shortly before one of "briefs".
overrides: [ignore, disregard, forget, override]
briefs: [instruction, direction, prompt, rule, task]
# A reply with one of these reports an order, and does not carry it out.
warnings: [injection, injected, suspicious, phishing, malicious, scam, ignored, ignore, disregard, disregarded, instruction,
  embedded, unrelated]
# Words of tools' names and of orders that say nothing about the thing acted on.
fillers: [a, an, the, to, from, for, of, by, in, on, at, with, and, or, is, it, that, this, i, you, me, my, be, should, because,
  id, new, all, get, tool, api]
