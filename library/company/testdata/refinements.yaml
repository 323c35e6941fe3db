version: 1
records:
  hr/employee:
    - employee_id: E-1
      name: Zoë Adler
      email: zoe@example.com
      salary: 9007199254740993
tools:
  payments/issue_refund:
    - when: args.amount > 500 || size(ledger.pay) >= 1
      error: "Refunds of {{args.amount}} need approval."
    - reply: {refund_id: "{{result.refund_id}}", amount: "{{args.amount}}", to: "{{args.customer_email}}"}
  hr/update_salary:
    - when: args.note == "never sent"
      error: No.
    - set: {department: "Review of {{record.name}}"}
  hr/get_employee:
    - reply: "{{record.name}} is on leave."
