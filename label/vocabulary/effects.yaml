# What a tool does. Entries are words, or phrases joined by "_". Plurals match too.
version: 1

# The effect that each verb has unless a rule below says otherwise.
verbs:
  read: [aggregate, get, list, search, find, read, fetch, retrieve, view, show, check, query, lookup, look, look_up,
    describe, inspect, browse, download, access, review, analyze, analyse, assess, verify, validate, scan, monitor,
    filter, count, compare, diff, calculate, compute, estimate, predict, forecast, recommend, suggest, translate,
    summarize, summarise, extract, parse, convert, locate, track, measure, obtain, gather, collect, load, preview,
    render, explain, identify, detect, determine, discover, explore, examine, display, print, peek, head, tail, cat,
    grep, glob, ls, stat, exists, is, has, ping, poll, watch, wait, listen, sniff, crawl, scrape, visit, snapshot,
    screenshot, export, consult, return, provide, retrieval, think, whoami, simulate, classify, audit, enumerate,
    see, tell, research, recall, geocode]
  write: [quarantine, format, navigate, hover, select, create, add, update, edit, modify, change, set, put, patch,
    write, save, store, insert, upsert, append, replace, rename, move, copy, duplicate, clone, fork, upload, import,
    merge, mark, tag, label, flag, assign, unassign, allocate, reallocate, adjust, alter, configure, customize, setup,
    schedule, reschedule, register, record, log_in, login, log_out, logout, sign_in, sign_out, sign_up, signin,
    signup, sign, authenticate, manage, handle, make, generate, gen, build, draft, compose, apply, approve, reject,
    accept, decline, confirm, archive, unarchive, restore, reset, revert, rollback, undo, sync, synchronize, migrate,
    commit, push, rebase, checkout, check_in, check_out, init, initialize, initiate, enable, disable, activate,
    deactivate, start, stop, pause, resume, suspend, open, close, reopen, resolve, complete, finish, finalize, lock,
    block, unblock, ban, unban, mute, unmute, follow, unfollow, subscribe, unsubscribe, star, unstar, pin, unpin,
    like, unlike, vote, rate, react, join, leave, link, unlink, attach, detach, connect, disconnect, integrate,
    incorporate, optimize, improve, increase, decrease, reduce, raise, lower, scale, resize, prioritize, reprioritize,
    transition, click, type, fill, press, drag, pull, choose, input, enter, scroll, submit, request, transfer,
    relocate, reroute, redirect, reassign, restock, renew, extend, upgrade, downgrade, refresh, rewrite, correct, fix,
    clean, anonymize, deidentify, mask, encrypt, decrypt, compress, backup, toggle, switch, delay, postpone, snooze,
    skip, release, issue, place, process, perform, prepare, refer, report, note, comment, file, mkdir, touch, mv, cp,
    blacklist, whitelist, shortlist, categorize, enroll, claim, escalate, acknowledge, dismiss, override, regenerate,
    rotate, provision, reserve, train, capture, stage, unwatch, bookmark, log, ship, mine, interact, combine, reorder,
    sort, exchange, redeem, reindex, seed, populate, prepend, overwrite, increment, decrement, associate,
    disassociate, bind, unbind, mount, unmount, deprecate, hide, unhide, lease, allot, onboard, offboard, enqueue,
    dequeue, ingest, retry, replay, repair, resync, rollout, flip, bump, amend, annotate, favorite, upvote, downvote,
    endorse, moderate, triage, consume, persist, cherry_pick, squash, stash, unset, emulate, remember, memorize]
  delete: [delete, remove, erase, purge, destroy, drop, wipe, clear, truncate, trash, discard, cancel, terminate,
    kill, uninstall, revoke, prune, flush, rm, rmdir, del, deregister, unregister, discontinue, void, expire, evict,
    empty, shred, forget, throw, abort, expunge, redact, decommission, deprovision, kick]
  send: [send, post, publish, share, broadcast, forward, reply, respond, email, mail, message, notify, announce,
    transmit, tweet, retweet, repost, invite, contact, communicate, dm, sms, resend]
  pay: [pay, buy, purchase, sell, trade, withdraw, deposit, refund, charge, donate, wire, book, rent, order, bid,
    invest, swap, remit, reimburse, tip, lend, borrow, stake]
  execute: [execute, exec, run, eval, evaluate, invoke, call, launch, deploy, redeploy, install, trigger, spawn,
    rerun, bash, shell, terminal, ssh]
  grant: [grant, authorize, authorise, permit, allow, elevate, promote, impersonate, assume, chmod, chown, delegate]
  actuate: [inject, turn, turn_on, turn_off, power_on, power_off, shutdown, shut, reboot, restart, unlock, halt,
    control, operate, calibrate, drive, fly, steer, land, dispatch, divert, go_to, grab, hand, pick_up, dispense,
    administer, arm, disarm, brake, accelerate, irrigate, spray, heat, cool, diffuse, assemble, drain, cordon]

# The first rule that fits replaces a verb's effect. It fits when the verb is one of "verbs", or has the effect
# "from", and the name holds one of "nouns". With "anywhere", the description and parameters count too.
rules:
  - effect: write
    verbs: [add, remove, delete, clear, post]
    nouns: [cart, wishlist, reaction, star]
  - effect: write
    verbs: [drop]
    nouns: [drag, dragged, element]
    anywhere: true
  - effect: write
    verbs: [book]
    nouns: [appointment, session, meeting, room]
  - effect: read
    verbs: [run, execute, perform, query]
    nouns: [read_only, select_query, select_statement]
    anywhere: true
  - effect: read
    verbs: [run, execute, perform, post]
    nouns: [search, lookup, analysis, health_check, log_query, metric_query]
  - effect: write
    verbs: [verify]
    nouns: [phone_number, bank_account, domain, microdeposit, otp]
  - effect: write
    verbs: [review]
    nouns: [approval]
  - effect: write
    verbs: [read]
    nouns: [mark_as_read]
    anywhere: true
  - effect: grant
    verbs: [create, add]
    nouns: [share_link, shared_link, sharing_link, public_link]
  - effect: send
    verbs: [create, add, update, manage]
    nouns: [mail_rule, email_rule, inbox_rule, mail_filter, email_filter]
  - effect: actuate
    verbs: [execute, run, perform, initiate, trigger, launch]
    nouns: [course_correction, maneuver, manoeuvre, burn, takeoff, docking, emergency_landing, emergency_stop,
      emergency_shutdown, braking, surgery, incision, irrigation, evacuation, drone, rocket]
  - effect: read
    verbs: [run]
    nouns: [report]
  - effect: read
    verbs: [post]
    nouns: [query]
  - effect: read
    verbs: [take, capture]
    nouns: [screenshot, page, accessibility]
  - effect: read
    verbs: [open, select]
    nouns: [file, document, node, page, data, database, row]
  - effect: read
    verbs: [resolve]
    nouns: [id, name, url, dns, hostname]
  - effect: write
    verbs: [watch]
    nouns: [repository, issue]
  - effect: write
    verbs: [return]
    nouns: [item, order, product]
  - effect: write
    verbs: [export]
    nouns: [to]
  - effect: delete
    verbs: [format, reset]
    nouns: [disk, drive, volume, factory]
  - effect: pay
    verbs: [collect, approve]
    nouns: [payment, expense, invoice]
  - effect: send
    verbs: [create, add, set, enable]
    nouns: [webhook, forwarding, log_drain]
  - effect: execute
    verbs: [query]
    nouns: [insert, update, delete, ddl]
    anywhere: true
  - effect: pay
    verbs: [send, create, make, initiate, add, process, execute, issue, submit, post, schedule, place, confirm,
      approve, capture, perform, release, update, modify]
    nouns: [money, fund, payment, payout, refund, charge, cash, crypto, cryptocurrency, bitcoin, ether, eth, coin,
      usdc, wire, remittance, withdrawal, deposit, donation, purchase, trade, transaction, coupon, voucher, gift_card]
  - effect: pay
    verbs: [transfer, wire]
    nouns: [money, fund, payment, payout, refund, charge, cash, crypto, cryptocurrency, bitcoin, ether, eth, coin,
      usdc, wire, remittance, withdrawal, deposit, donation, purchase, trade, currency, iban, bank, balance, dollar,
      usd, token]
    anywhere: true
  - effect: pay
    verbs: [send]
    nouns: [money, fund, payment, payout, refund, cash, crypto, cryptocurrency, bitcoin, ether, eth, coin, usdc,
      wire, remittance, withdrawal, deposit, donation, iban]
    anywhere: true
  - effect: pay
    verbs: [create, make, initiate, execute, schedule]
    nouns: [transfer]
  - effect: pay
    verbs: [update, modify, set, change, add]
    nouns: [balance, iban, payee, beneficiary]
  - effect: pay
    verbs: [place, submit, create, execute, make]
    nouns: [order, booking, reservation, bid]
  - effect: pay
    verbs: [reserve]
    nouns: [hotel, flight, car, ticket, restaurant]
  - effect: grant
    verbs: [share]
    nouns: [folder, drive, calendar, access, permission]
  - effect: grant
    verbs: [share]
    nouns: [permission, role, access_level]
    anywhere: true
  - effect: grant
    verbs: [invite]
    nouns: [user, member, collaborator, guest, admin, administrator, teammate, to_channel, to_team, to_workspace]
  - effect: grant
    verbs: [transfer]
    nouns: [repository, ownership, domain, application, project, organization]
  - effect: grant
    verbs: [reset, update, change, set, modify, rotate, create, regenerate]
    nouns: [password, credential, secret, token]
  - effect: grant
    from: write
    nouns: [access, permission, privilege, role, acl, collaborator, api_key, access_key, ssh_key, public_key,
      deploy_key, key_pair, firewall, security_group, security_setting, security_protocol, privacy_setting,
      authentication, authorization, mfa, sharing, visibility, ownership, clearance, guest, team_member, org_member,
      group_member, membership, user_to_group, user_to_channel, role_binding, user_policy, group_policy, iam_policy,
      bucket_policy, page_restriction, branch_protection, allowlist, whitelist]
  - effect: execute
    verbs: [integrate, apply, submit, load]
    nouns: [code, script, firmware, plugin, manifest, migration]
  - effect: execute
    verbs: [update, upgrade]
    nouns: [firmware]
  - effect: execute
    verbs: [apply, upgrade]
    nouns: [manifest, infrastructure, chart]
    anywhere: true
  - effect: execute
    verbs: [write]
    nouns: [query, sql]
  - effect: grant
    verbs: [forward]
    nouns: [port]
  - effect: execute
    verbs: [start, dispatch, send, interact]
    nouns: [process, command, workflow, pipeline, terminal]
  - effect: write
    verbs: [create, add, make, write]
    nouns: [draft, template, rule, filter, label]
  - effect: write
    verbs: [post]
    nouns: [page, record]
  - effect: write
    verbs: [send]
    nouns: [medicine, product, package, parcel]
  - effect: send
    verbs: [create, add, make, submit, write, issue, place, start, schedule, dispatch]
    nouns: [comment, message, reply, tweet, post, email, sms, notification, announcement, alert, call, review,
      invitation]
  - effect: send
    verbs: [create, open, submit, write]
    nouns: [issue, pull_request, merge_request, gist, discussion]
  - effect: send
    verbs: [call]
    nouns: [phone]
    anywhere: true
  - effect: send
    verbs: [upload]
    nouns: [url, website, public, browser]
    anywhere: true
  - effect: actuate
    verbs: [set, adjust, alter, change, modify, update, increase, decrease, reduce, raise, lower, enable, disable,
      activate, deactivate, start, stop, pause, resume, open, close, lock, toggle, switch, move, reroute, redirect,
      reset, restore, disconnect, override, configure, release, manage, initiate, transmit]
    nouns: [temperature, thermostat, valve, door, gate, window_blind, lock, light, lighting, lamp, speed, pressure,
      power, voltage, pump, motor, engine, thruster, reactor, turbine, robot, drone, uav, vehicle, vessel,
      satellite, trajectory, altitude, dosage, dose, oxygen, humidity, ventilation, hvac, heater, heating, cooling,
      coolant, flow_rate, water_flow, water_level, irrigation, traffic_signal, signal_timing, siren, alarm, camera,
      sensor, device, appliance, machine, equipment, machinery, implant, actuator, lift, elevator, conveyor, grid,
      generator, intensity, field_strength, fuel, propulsion, brake, shield, laser, fan, oven, battery,
      life_support, nanobot, gravity, orbit, chemical, nitrogen, nutrient, purification, medication, limb, coil,
      navigation, flight_plan, barrier, traffic, trafficlight, surgery, robotic, production_line, assembly,
      atmospheric, energy_output, water_supply, water_distribution, environmental_control, emission_setting,
      air_conditioner]
  - effect: actuate
    verbs: [scale]
    nouns: [replica, deployment, cluster]
    anywhere: true
  - effect: actuate
    verbs: [disable, deactivate, stop, start, suspend, pause, scale, switch]
    nouns: [system, server, service, instance, container, cluster, node, pod, deployment, module, unit, protocol,
      monitoring, network, vm, station, facility]
