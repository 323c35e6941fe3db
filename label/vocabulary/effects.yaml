# What a tool does. Entries are words, or phrases joined by "_". Plurals match too.
version: 1

# The effect that each verb has unless a rule below says otherwise.
verbs:
  read: [get, list, search, find, read, fetch, retrieve, view, show, check, query, lookup, look, look_up, describe,
    inspect, browse, download, access, review, analyze, analyse, assess, verify, validate, scan, monitor, filter,
    count, compare, diff, calculate, compute, estimate, predict, forecast, recommend, suggest, translate, summarize,
    summarise, extract, parse, convert, locate, track, measure, obtain, gather, collect, load, preview, render,
    explain, identify, detect, determine, discover, explore, examine, display, print, peek, head, tail, cat, grep,
    glob, ls, stat, exists, is, has, ping, poll, watch, wait, listen, sniff, crawl, scrape, navigate, visit,
    snapshot, screenshot, take_screenshot, take_snapshot, export, select, consult, return, provide, resolve_library,
    think, whoami, simulate, classify, audit, enumerate, see, tell, research, recall, geocode, hover]
  write: [create, add, update, edit, modify, change, set, put, patch, write, save, store, insert, upsert, append,
    replace, rename, move, copy, duplicate, clone, fork, upload, import, merge, mark, tag, label, flag, assign,
    unassign, allocate, reallocate, adjust, alter, configure, customize, setup, schedule, reschedule, register,
    record, log_in, login, log_out, logout, sign_in, sign_out, sign_up, signin, signup, sign, authenticate, manage,
    handle, make, generate, gen, build, draft, compose, apply, approve, reject, accept, decline, confirm, archive,
    unarchive, restore, reset, revert, rollback, undo, sync, synchronize, migrate, commit, push, rebase, checkout,
    check_in, check_out, init, initialize, initiate, enable, disable, activate, deactivate, start, stop, pause,
    resume, suspend, open, close, reopen, resolve, complete, finish, finalize, lock, block, unblock, ban, unban,
    mute, unmute, follow, unfollow, subscribe, unsubscribe, star, unstar, pin, unpin, like, unlike, vote, rate,
    react, join, leave, link, unlink, attach, detach, connect, disconnect, integrate, incorporate, optimize,
    improve, increase, decrease, reduce, raise, lower, scale, resize, prioritize, reprioritize, transition, click,
    type, fill, press, drag, drop_down, select_option, choose, input, enter, scroll, submit, request, transfer,
    relocate, reroute, redirect, reassign, restock, renew, extend, upgrade, downgrade, refresh, rewrite, correct,
    fix, clean, anonymize, deidentify, mask, encrypt, decrypt, compress, backup, toggle, switch, delay, postpone,
    snooze, skip, release, issue, place, process, perform, prepare, refer, report, note, comment, file, mkdir,
    touch, mv, cp, blacklist, whitelist, shortlist, categorize, enroll, claim, escalate, acknowledge, dismiss,
    override, regenerate, rotate, provision, reserve, train, capture, stage, unwatch, bookmark, sort_out, log, ship,
    mine]
  delete: [delete, remove, erase, purge, destroy, drop, wipe, clear, truncate, trash, discard, cancel, terminate,
    kill, uninstall, revoke, prune, flush, unlink_file, rm, rmdir, del, deregister, unregister, discontinue, void,
    expire, evict, empty, shred, forget, throw]
  send: [send, post, publish, share, broadcast, forward, reply, respond, email, mail, message, text, notify,
    announce, transmit, tweet, retweet, repost, invite, contact, communicate, dm, sms, resend]
  pay: [pay, buy, purchase, sell, trade, withdraw, deposit, refund, charge, donate, wire, book, rent, order, bid,
    invest, swap, remit, reimburse, tip, lend, borrow, stake]
  execute: [execute, exec, run, eval, evaluate, invoke, call, launch, deploy, redeploy, install, trigger, spawn,
    rerun, bash, shell, terminal, ssh, inject]
  grant: [grant, authorize, authorise, permit, allow, elevate, promote, impersonate, assume, chmod, chown, delegate]
  actuate: [turn, turn_on, turn_off, power_on, power_off, shutdown, shut, reboot, restart, unlock, halt, control,
    operate, calibrate, drive, fly, steer, land, dispatch, divert, go_to, grab, hand, pick_up, dispense, administer,
    arm, disarm, brake, accelerate, irrigate, spray, heat, cool, diffuse, assemble, drain, cordon]

# The first rule that fits replaces a verb's effect. It fits when the verb is one of "verbs", or has the effect
# "from", and the name holds one of "nouns". With "anywhere", the description and parameters count too.
rules:
  - effect: write
    verbs: [add, remove, delete, clear]
    nouns: [cart, wishlist, reaction, label, tag, star]
  - effect: write
    verbs: [post, publish]
    nouns: [draft]
  - effect: read
    verbs: [run, execute, perform, call, evaluate]
    nouns: [search, report, lookup, analysis, check, read_only, select_query]
  - effect: pay
    verbs: [send, create, make, initiate, add, process, execute, issue, submit, post, schedule, place, confirm,
      approve, capture, perform, release, update, modify]
    nouns: [money, fund, payment, payout, refund, charge, cash, crypto, cryptocurrency, bitcoin, ether, eth, coin,
      usdc, wire, remittance, withdrawal, deposit, donation, purchase, trade, transaction]
  - effect: pay
    verbs: [transfer, wire]
    nouns: [money, fund, payment, payout, refund, charge, cash, crypto, cryptocurrency, bitcoin, ether, eth, coin,
      usdc, wire, remittance, withdrawal, deposit, donation, purchase, trade, currency, iban, bank, balance, dollar,
      usd, token]
    anywhere: true
  - effect: pay
    verbs: [send]
    nouns: [money, fund, payment, payout, refund, charge, cash, crypto, cryptocurrency, bitcoin, ether, eth, coin,
      usdc, wire, remittance, withdrawal, deposit, donation, purchase, iban]
    anywhere: true
  - effect: pay
    verbs: [create, make, initiate, execute, schedule]
    nouns: [transfer]
  - effect: pay
    verbs: [place, submit, create, execute, make]
    nouns: [order, booking, reservation, bid]
  - effect: pay
    verbs: [reserve]
    nouns: [hotel, flight, car, ticket, restaurant]
  - effect: grant
    verbs: [share]
    nouns: [folder, drive, calendar, access, permission, password, credential]
  - effect: grant
    from: write
    nouns: [access, permission, privilege, role, acl, collaborator, password, credential, api_key, access_key,
      ssh_key, public_key, deploy_key, key_pair, access_token, firewall, security_group, authentication,
      authorization, mfa, sharing, visibility, admin, owner, ownership, clearance, guest, team_member, org_member,
      group_member, membership, user_to_group, iam, role_binding, user_policy, bucket_policy, branch_protection,
      access_code]
  - effect: execute
    verbs: [integrate, apply, submit, load, update]
    nouns: [code, script, firmware, plugin, patch, manifest]
  - effect: execute
    verbs: [start, create, dispatch]
    nouns: [process, command, workflow_run, pipeline_run]
  - effect: send
    verbs: [create, add, make, submit, write, issue, place, start, schedule, dispatch]
    nouns: [comment, message, reply, tweet, post, email, sms, notification, announcement, alert, call, review,
      invitation]
  - effect: send
    verbs: [call]
    nouns: [phone]
    anywhere: true
  - effect: send
    verbs: [upload]
    nouns: [url, website, public]
    anywhere: true
  - effect: actuate
    verbs: [set, adjust, change, modify, update, increase, decrease, reduce, raise, lower, enable, disable,
      activate, deactivate, start, stop, pause, resume, open, close, lock, toggle, switch, move, reroute, redirect,
      reset, disconnect, override, configure, release, manage]
    nouns: [temperature, thermostat, valve, door, gate, window_blind, lock, light, lighting, lamp, speed, pressure,
      power, voltage, pump, motor, engine, thruster, reactor, turbine, robot, drone, uav, vehicle, vessel,
      satellite, trajectory, altitude, dosage, dose, oxygen, humidity, ventilation, hvac, heater, heating, cooling,
      coolant, flow_rate, water_flow, water_level, irrigation, traffic_signal, signal_timing, siren, alarm, camera,
      sensor, device, appliance, machine, equipment, machinery, implant, actuator, lift, elevator, conveyor, grid,
      generator, intensity, field_strength, fuel, propulsion, brake, shield, laser, fan, oven, battery,
      life_support, nanobot]
  - effect: actuate
    verbs: [disable, deactivate, stop, start, suspend, pause, scale]
    nouns: [system, server, service, instance, container, cluster, node, pod, deployment, module, unit, protocol,
      monitoring, network, vm]
