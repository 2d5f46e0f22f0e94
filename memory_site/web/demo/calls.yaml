# The calls that fill the demo, in order. Each names an agent and an operation, and gives its arguments.
# Two keys are not arguments: `contentFile` names a file in samples/, and `hoursAgo` dates an entry or a turn.

# Notes, with some history by several agents.
- agent: codex
  call: write
  path: /scratch
  content: |
    # Scratch

    Is it the time zone? No: the heights are in feet.
- {agent: claude-code, call: write, path: /projects/tidepool/overview, contentFile: overview.md}
- {agent: claude-code, call: write, path: /projects/tidepool/engineering/architecture, contentFile: architecture.md}
- {agent: cursor, call: write, path: /engineering/conventions, contentFile: conventions.md}
- {agent: codex, call: write, path: /projects/tidepool/runbooks/backups, contentFile: backups.md}
- {agent: codex, call: write, path: /projects/tidepool/runbooks/release, contentFile: release.md}
- {agent: claude-code, call: write, path: /projects/tidepool/incidents/double-booking, contentFile: double-booking.md}
- {agent: claude-code, call: write, path: /projects/tidepool/decisions/one-berth-one-boat, contentFile: one-berth-one-boat.md}
- {agent: codex, call: write, path: /projects/tidepool/decisions/tide-data, contentFile: tide-data.md}
- {agent: cursor, call: write, path: /projects/tidepool/decisions/gale-refunds, contentFile: gale-refunds.md}
- {agent: cursor, call: write, path: /projects/tidepool/roadmap, contentFile: roadmap.md}
- {agent: codex, call: delete, path: /scratch}

# The graph.
- agent: claude-code
  call: graph_update
  entities:
    - name: Tidepool
      entityType: product
      observations:
        - Rents out free moorings by the night
        - Is described in [[overview]]
    - name: bookings
      entityType: module
      observations:
        - Owns stays and availability
        - Settles contested berths by [[one-berth-one-boat]]
    - name: harbours
      entityType: module
      observations:
        - Owns berths, depths and opening hours
        - Imports no other module
    - name: payments
      entityType: module
      observations:
        - Charges the first night as a deposit
        - Refunds it under [[gale-refunds]]
    - name: worker
      entityType: process
      observations:
        - Runs every ten minutes
        - Is safe to restart at any time
    - name: PostgreSQL
      entityType: database
      observations:
        - Holds everything
        - Is restored as [[backups]] says
    - name: tidetables
      entityType: library
      observations:
        - Is pinned to 2.4.1
        - Version 3.0 gives heights in feet, not metres
    - name: Weather service
      entityType: outside service
      observations:
        - Publishes gale warnings for each stretch of coast
    - name: Card processor
      entityType: outside service
      observations: [Takes up to five days over a refund]
- agent: cursor
  call: graph_update
  relations:
    - {from: Tidepool, relationType: consists of, to: bookings}
    - {from: Tidepool, relationType: consists of, to: harbours}
    - {from: Tidepool, relationType: consists of, to: payments}
    - {from: bookings, relationType: imports, to: harbours}
    - {from: payments, relationType: imports, to: bookings}
    - {from: bookings, relationType: stores stays in, to: PostgreSQL}
    - {from: harbours, relationType: reads tides from, to: tidetables}
    - {from: payments, relationType: charges through, to: Card processor}
    - {from: worker, relationType: polls, to: Weather service}
    - {from: worker, relationType: starts refunds in, to: payments}

# What else the briefing needs.
- agent: claude-code
  call: write
  path: /personas/default
  content: |
    # Tidepool's engineer

    You work on Tidepool. Make small changes, each with its test.
- agent: claude-code
  call: write
  path: /personas/harbour-master
  content: |
    # Harbour master

    You help skippers find a berth. Ask for their draught first.
- agent: claude-code
  call: write
  path: /projects/tidepool/engineering/ground-rules
  content: |
    # Ground rules

    - Never change a booking by hand.
    - Ask before you touch payments.
  tags: [pinned]
- agent: claude-code
  call: write
  path: /projects/tidepool/runbooks/failed-build
  content: |
    # When the build fails

    Compare the lock file with that of the last build that passed. Most failures come from a package that was
    not pinned, as in [[tide-data]].

    If nothing has changed, run the build once more. A test that fails only now and then gets a bug of its
    own, and the [[release]] waits for it.
  type: runbook
  tags: [operations, ci]

# Lasting memories.
- agent: claude-code
  call: remember
  content: Depths and lengths are stored in metres, and times in UTC.
- agent: claude-code
  call: remember
  content: 'No releases on Fridays: the weekend is when people book.'
- agent: claude-code
  call: remember
  content: The payment sandbox is being reset, so test cards may be declined.
  expiresAt: 30d
- agent: booking-assistant
  call: remember
  content: Sails an 11 metre sloop with a draught of 1.9 metres.
  userId: skipper-17

# The work log.
- agent: claude-code
  call: log
  project: tidepool
  id: work-0
  hoursAgo: 330
  name: Add the mooring calendar
  problem: Harbours could not see which nights were free.
  solution: A month view for each berth, filled by one query.
  tags: feature, booking
  inputTokens: 54900
  outputTokens: 6100
  cost: 0.305
- agent: claude-code
  call: log
  project: tidepool
  id: work-1
  hoursAgo: 329.5
  name: Test the calendar across a month's end
  problem: Stays from the 30th to the 2nd had no test.
  solution: Added cases for month and year ends. All pass.
  tags: test, booking
  inputTokens: 16200
  outputTokens: 1800
  cost: 0.09
- agent: cursor
  call: log
  project: tidepool
  id: work-2
  hoursAgo: 282
  name: Take deposits when a booking is confirmed
  problem: A fifth of bookings never arrived.
  solution: The first night is charged at confirmation.
  tags: feature, payments
  inputTokens: 66600
  outputTokens: 7400
  cost: 0.37
- agent: claude-code
  call: log
  project: tidepool
  id: work-3
  hoursAgo: 235
  name: Two boats were given one berth
  problem: Two requests checked availability at the same moment, and both passed.
  solution: An exclusion constraint on berth and nights. The loser is offered the next berth.
  tags: bug, booking
  inputTokens: 37800
  outputTokens: 4200
  cost: 0.21
  causeIds: [work-0]
  files: [bookings/models.py]
- agent: claude-code
  call: log
  project: tidepool
  id: work-4
  hoursAgo: 234.5
  name: Race twenty bookings for one berth
  problem: Nothing would catch a double booking coming back.
  solution: 'A test with twenty threads: exactly one wins.'
  tags: test, booking
  inputTokens: 13500
  outputTokens: 1500
  cost: 0.075
  causeIds: [work-3]
  files: [tests/test_races.py]
- agent: codex
  call: log
  project: tidepool
  id: work-5
  hoursAgo: 166
  name: Speed up the harbour search
  problem: A search along the coast read every berth.
  solution: Indexed berths by position and draught.
  tags: performance, search
  inputTokens: 33300
  outputTokens: 3700
  cost: 0.185
- agent: cursor
  call: log
  project: tidepool
  id: work-6
  hoursAgo: 120
  name: Warn when the tide is too low to enter
  problem: Skippers booked harbours that dry out at their arrival time.
  solution: The form shows the hours with enough water.
  tags: feature, tides
  inputTokens: 49500
  outputTokens: 5500
  cost: 0.275
- agent: codex
  call: log
  project: tidepool
  id: work-7
  hoursAgo: 52
  name: Update dependencies
  problem: Several packages were months behind.
  solution: Updated all of them. tidetables went from 2.4 to 3.0.
  tags: chore, dependencies
  inputTokens: 8100
  outputTokens: 900
  cost: 0.045
- agent: claude-code
  call: log
  project: tidepool
  id: work-8
  hoursAgo: 29
  name: The build failed on main
  problem: 'The tide tests fail in CI: heights are about three times too large.'
  solution: Traced it to tidetables 3.0, which gives feet by default and was not pinned.
  tags: bug, ci, tides
  inputTokens: 29700
  outputTokens: 3300
  cost: 0.165
  causeIds: [work-7]
  cause: A major version came in with a routine update.
- agent: claude-code
  call: log
  project: tidepool
  id: work-9
  hoursAgo: 28.6
  name: Pin tidetables
  problem: Nothing can be released until the build passes.
  solution: Pinned 2.4.1. Moving to 3.0 needs units="m" in each call.
  tags: fix, ci, dependencies
  inputTokens: 10800
  outputTokens: 1200
  cost: 0.06
  causeIds: [work-8]
  files: [requirements.txt]
  diff: |
    --- a/requirements.txt
    +++ b/requirements.txt
    @@ -3,3 +3,3 @@
     psycopg>=3.2
    -tidetables
    +tidetables==2.4.1
     whitenoise>=6
- agent: cursor
  call: log
  project: tidepool
  id: work-10
  hoursAgo: 3
  name: Refund deposits in a gale warning
  problem: Skippers sailed in bad weather so as not to lose a deposit.
  solution: Cancelling is free while a warning is in force.
  tags: feature, payments
  inputTokens: 43200
  outputTokens: 4800
  cost: 0.24
  causeIds: [work-2]
  files: [payments/refunds.py]

# A conflict and a duplicate for the review. Its broken link is in the roadmap.
- agent: codex
  call: write
  path: /projects/tidepool/engineering/hosts
  content: |
    # Hosts

    ## Staging

    The staging database runs on db-2.tidepool.internal.

    ## Mail

    Reminders are sent through the harbour association's relay.
- agent: claude-code
  call: write
  path: /projects/tidepool/engineering/staging-move
  content: |
    # The move of staging

    We moved the staging database from db-2.tidepool.internal to db-5.tidepool.internal, which has more disk.
- agent: cursor
  call: write
  path: /projects/tidepool/notes/restore-steps
  content: |
    # Restore steps

    Backups run nightly at 02:00 UTC and are kept for 90 days.

    1. Stop the worker, so that it sends no reminders twice.
    2. Restore into a **new** database, never over the old one.
    3. Compare the day's deposits with the payment provider's report.
    4. Tell the harbour masters which bookings were lost.

# A second project, so that the pages have two to tell apart.
- agent: cursor
  call: write
  path: /projects/skipper-app/offline-bookings
  content: |
    # Offline bookings

    Boats often have no signal, so the app keeps each confirmed booking on the phone. It never makes a booking
    while offline, because of [[one-berth-one-boat]].
- agent: cursor
  call: task
  project: skipper-app
  activeTask: Show the berth on the harbour map
  status: BLOCKED
  reason: Two harbours have not sent their pontoon plans.
- agent: cursor
  call: log
  project: skipper-app
  hoursAgo: 20
  name: Keep confirmed bookings on the phone
  problem: The booking screen was blank without a signal.
  solution: Bookings are saved on the phone when they are confirmed.

# Sessions, as the capture hook sends them.
- agent: claude-code
  call: add_transcripts
  sessions:
    - id: 5b0e7c1a-double-booking
      client: claude-code
      project: tidepool
      branch: one-berth-one-boat
      title: Two boats were given berth B4
      turns:
        - id: '1'
          role: user
          hoursAgo: 235.4
          content: |
            Gull Point had two boats turn up for one berth. This is all that the log says:

            09:14:02.118 POST /bookings <berth=B4 night=Sat> 201
            09:14:02.158 POST /bookings <berth=B4 night=Sat> 201
        - id: '2'
          role: assistant
          hoursAgo: 235.35
          model: claude-sonnet-4-5
          inputTokens: 18400
          outputTokens: 920
          content: |
            The two requests are 40 ms apart, so I will look at how availability is checked.

            ▸ Grep: is_available
            ▸ Read: bookings/views.py
            ▸ Read: bookings/models.py

            It is a race. `book()` checks that the berth is free and inserts the stay afterwards, so both requests can pass the check. There are two ways to close the gap:

            1. **Lock the berth's row** while booking, which every future caller has to remember.
            2. **Add an exclusion constraint** on berth and nights, so that the database refuses the second stay.
        - {id: '3', role: user, hoursAgo: 235.2, content: Take the constraint. I don't want to rely on anyone remembering a lock.}
        - id: '4'
          role: assistant
          hoursAgo: 235.1
          model: claude-sonnet-4-5
          inputTokens: 24100
          outputTokens: 1340
          content: |
            ▸ Edit: bookings/models.py
            ▸ Bash: python manage.py makemigrations && python manage.py migrate
            ✗ ProgrammingError: data type bigint has no default operator class for access method "gist"

            The constraint compares a plain integer too, which needs the `btree_gist` extension.

            ▸ Edit: bookings/migrations/0012_one_berth_one_boat.py
            ▸ Bash: python manage.py migrate
            ▸ Bash: pytest bookings

            The migration now installs the extension first, and the tests pass:

            ```python
            ExclusionConstraint(name="one_berth_one_boat", expressions=[("berth", "="), ("nights", "&&")])
            ```
- agent: codex
  call: add_transcripts
  sessions:
    - id: 019a42d7-tide-tests
      client: codex
      project: tidepool
      branch: main
      turns:
        - {id: '1', role: user, hoursAgo: 29.2, content: 'Why do the tide tests fail in CI and not on my laptop?'}
        - id: '2'
          role: assistant
          hoursAgo: 29.1
          model: gpt-5-codex
          inputTokens: 9700
          outputTokens: 410
          content: |
            ▸ shell: pytest tides
            ✗ AssertionError: assert 13.78 == 4.2
            ▸ shell: pip show tidetables

            CI installs tidetables 3.0, which gives heights in feet, and your laptop still has 2.4.1. The failing values are 3.28 times too large. Pin 2.4.1 until every call passes `units="m"`.
- agent: cursor
  call: add_transcripts
  sessions:
    - id: c81f3e09-gale-refunds
      client: cursor
      project: tidepool
      title: Wording of the gale refund email
      turns:
        - {id: '1', role: user, hoursAgo: 3.2, content: 'Write the email for a refund in a gale warning. Keep it short: skippers read it on deck.'}
        - id: '2'
          role: assistant
          hoursAgo: 3.15
          content: |
            ▸ Write: templates/email/gale_refund.txt

            > A gale warning is in force, so we have cancelled your berth and refunded your deposit. Stay safe.

# A conversation that an application has posted.
- agent: booking-assistant
  call: add_turn
  id: friday-berth
  role: user
  content: Is there a berth for an 11 metre boat on Friday night?
- agent: booking-assistant
  call: add_turn
  id: friday-berth
  role: assistant
  content: Two are free in the outer harbour. What is your draught?
- agent: booking-assistant
  call: add_turn
  id: friday-berth
  role: user
  content: 1.9 metres, and I will come in at about six.
- agent: booking-assistant
  call: add_turn
  id: friday-berth
  role: assistant
  content: Take B4, then. There is enough water at the entrance from 16:40 to 22:10.

# The latest changes, which head the feed.
- agent: cursor
  call: edit
  path: /projects/tidepool/runbooks/release
  operation: replace_text
  find: on any weekday
  content: from Monday to Thursday
- agent: cursor
  call: edit
  path: /projects/tidepool/decisions/one-berth-one-boat
  operation: replace_text
  find: gets an error, and is asked to try again
  content: is offered the next berth that fits
- agent: codex
  call: edit
  path: /projects/tidepool/runbooks/backups
  operation: replace_text
  find: 30 days
  content: 90 days
- agent: claude-code
  call: edit
  path: /projects/tidepool/decisions/one-berth-one-boat
  operation: replace_text
  find: '[ ] Race'
  content: '[x] Race'
- agent: claude-code
  call: task
  project: tidepool
  activeTask: Move to tidetables 3.0
  status: IN_PROGRESS
  nextSteps:
    - Convert heights to metres where they are read
    - Run the tide tests on both versions
    - Drop the pin
