# Alerts on Bridle's metrics. The thresholds are a starting point.
groups:
  - name: bridle
    rules:
      - alert: BridleDatabaseDown
        expr: bridle_database_up == 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} cannot read its database"

      - alert: BridleOutboxStuck
        expr: max(bridle_outbox_oldest_age_seconds) > 60
        for: 2m
        labels: { severity: page }
        annotations:
          summary: Accepted requests are not reaching Temporal

      - alert: BridleNoProgress
        expr: |
          max(bridle_sessions{status="running"}) > 0
          unless sum(rate(bridle_step_duration_seconds_count[5m])) > 0
          unless sum(bridle_steps_in_flight) > 0
        for: 5m
        labels: { severity: page }
        annotations:
          summary: Sessions are running, and no worker takes their steps

      - alert: BridleServerErrors
        expr: |
          sum(rate(bridle_http_request_duration_seconds_count{status=~"5..", route!="/readyz"}[5m]))
          / sum(rate(bridle_http_request_duration_seconds_count{route!~"/healthz|/readyz|/metrics"}[5m])) > 0.02
        for: 5m
        labels: { severity: page }
        annotations:
          summary: More than 2% of requests fail

      - alert: BridleStepsFailing
        expr: sum(rate(bridle_step_duration_seconds_count{outcome="internal"}[5m])) > 0
        for: 10m
        labels: { severity: page }
        annotations:
          summary: Steps keep failing. The workers' logs say where

      - alert: BridleModelFailing
        expr: |
          sum by (provider, model) (rate(bridle_model_call_duration_seconds_count{outcome!="ok"}[5m]))
          / sum by (provider, model) (rate(bridle_model_call_duration_seconds_count[5m])) > 0.2
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: "More than 20% of calls to {{ $labels.provider }}/{{ $labels.model }} fail"

      - alert: BridleOverloaded
        expr: sum(rate(bridle_http_problems_total{code="overloaded"}[5m])) > 0
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: Requests are being refused for lack of capacity

      - alert: BridleStepsWaiting
        expr: histogram_quantile(0.95, sum by (le) (rate(bridle_step_wait_seconds_bucket[5m]))) > 2.5
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: Steps wait for workers. Add some

      - alert: BridleCommitsSlow
        expr: histogram_quantile(0.95, sum by (le) (rate(bridle_commit_duration_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: Commits are slow. Look at PostgreSQL, the pool and the event loop

      - alert: BridleScheduledRunFailed
        expr: sum(increase(bridle_events_total{type="schedule.run_failed"}[1h])) > 0
        labels: { severity: ticket }
        annotations:
          summary: A scheduled run has failed, or needs a person. See `bridle schedules`

      - alert: BridleDeadLetters
        expr: max(bridle_review_oldest_age_seconds{kind="dead_letter"}) > 900
        labels: { severity: ticket }
        annotations:
          summary: A dead letter has waited 15 minutes for a person

      - alert: BridleApprovalsWaiting
        expr: max(bridle_review_oldest_age_seconds{kind="proposal", status="pending"}) > 4 * 3600
        labels: { severity: ticket }
        annotations:
          summary: A proposal has waited four hours for a reviewer
