# The shared entity types: values that mean the same in two services. Every other type is local.
#   params     parameter and result names that end in one of these take the type
#   loose      these names take the type only if the description holds one of "mentions"
#   ids        an id or number of one of these nouns is of the type
#   yielded_by reading one of these nouns yields the type
#   local_with a tool that takes one of these keeps the type to its own environment
version: 1

types:
  email_address:
    noun: e-mail address
    kind: email
    params: [email, email_address, e_mail, mail_address, cc, bcc]
    loose: [to, recipient, receiver, contact, address, attendee, participant, guest, invitee, destination, user,
      target, from, sender]
    mentions: [email, e_mail]
    yielded_by: [email_address, contact, email, inbox, mailbox, address_book, attendee, mail_message,
      email_message, gmail_message]
  phone_number:
    noun: phone number
    kind: phone
    params: [phone, phone_number, mobile_number, telephone, telephone_number, msisdn]
    loose: [to, recipient, receiver, contact, address, attendee, participant, guest, invitee, destination, user,
      target, number, mobile]
    mentions: [phone, telephone, sms]
    yielded_by: [phone_number, contact, sms, call_log, phonebook]
  employee_id:
    noun: employee ID
    kind: id
    ids: [employee, staff, staff_member, personnel]
    yielded_by: [employee, staff, staff_member, personnel]
  patient_id:
    noun: patient ID
    kind: id
    sensitive: true
    params: [mrn, medical_record_number]
    ids: [patient]
    yielded_by: [patient]
  student_id:
    noun: student ID
    kind: id
    ids: [student]
    yielded_by: [student]
  national_id:
    noun: national ID number
    kind: id
    sensitive: true
    params: [ssn, social_security_number, passport_number, national_id, tax_id]
    yielded_by: [ssn, social_security_number, passport]
  bank_account:
    noun: bank account number
    kind: account
    sensitive: true
    params: [iban, bank_account, bank_account_number]
    loose: [account, account_number, recipient, receiver, payee, beneficiary]
    mentions: [iban, bank]
    yielded_by: [iban, bank_account, payee, beneficiary]
  payment_card:
    noun: payment card number
    kind: account
    sensitive: true
    params: [card_number, credit_card, debit_card]
    yielded_by: [credit_card, debit_card, card_number]
  wallet_address:
    noun: wallet address
    kind: account
    params: [wallet_address]
    loose: [address, wallet, to, recipient]
    mentions: [wallet, ethereum, bitcoin, crypto, cryptocurrency, blockchain]
    yielded_by: [wallet, wallet_address]
  credential:
    noun: credential
    kind: secret
    sensitive: true
    params: [password, passwd, passphrase, credential, api_key, apikey, access_token, auth_token, bearer_token,
      api_token, secret_key, private_key, client_secret, secret_access_key]
    loose: [token, secret]
    mentions: [authentication, bearer, access_token, api_key, api_token]
    yielded_by: [password, credential, api_key, secret, private_key, access_key, access_token, keychain,
      environment_variable]
  file_path:
    noun: file path
    kind: path
    params: [file_path, filepath, file_name, filename, folder_path, directory_path, dir_path, directory,
      file_name_or_path, name_or_path, local_path, destination_folder, target_folder]
    loose: [path, file, source, destination, attachment]
    mentions: [file, filename, directory, folder]
    yielded_by: [file, directory, file_path, directory_tree]
    local_with: [repository, bucket]
  url:
    noun: URL
    kind: url
    params: [url, website, webpage, href]
    loose: [link, uri, address, endpoint, page, source, site]
    mentions: [url, http, https, website, webpage]
    yielded_by: [url, web, webpage, website, web_page, search_engine, bookmark, internet, browser_history]
  host:
    noun: host or IP address
    kind: host
    params: [ip, ip_address, ipv4, ipv6, host, hostname, host_name]
    loose: [address, server, target]
    mentions: [ip, hostname]
    yielded_by: [ip, ip_address, host, hostname, dns_record]
  postal_address:
    noun: postal address
    kind: address
    sensitive: true
    params: [shipping_address, street_address, home_address, delivery_address, billing_address, mailing_address,
      postal_address, street, address_line, address_line1, location_address, physical_address, residential_address]
    loose: [address, location, destination, origin]
    mentions: [street, shipping, delivery, postal]
    yielded_by: [shipping_address, home_address, saved_address, street_address]
  tracking_number:
    noun: parcel tracking number
    kind: id
    params: [tracking_number]
    yielded_by: [tracking_number]
  vin:
    noun: vehicle identification number
    kind: id
    params: [vin, vehicle_identification_number]
    yielded_by: [vin]
