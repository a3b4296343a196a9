<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="irvet" tests="{{ summary.findings.len() + 1 }}" failures="{{ failures }}" errors="{{ u8::from(*checked_nothing) }}" skipped="{{ summary.findings.len() - failures }}" time="{{ summary.seconds|fmt("{:.3}") }}">
    <testcase classname="irvet" name="campaign" time="{{ summary.seconds|fmt("{:.3}") }}">
      {%- if checked_nothing %}
      <error message="nothing could be checked"/>
      {%- endif %}
      <system-out>{{ text::summary(summary) }}</system-out>
    </testcase>
    {%- for listing in summary.findings %}
    <testcase classname="irvet.{{ listing.finding.class }}" name="{{ listing.finding.signature }}">
      {%- if listing.is_known %}
      <skipped message="a known fault"/>
      {%- else %}
      <failure type="{{ listing.finding.kind }}" message="{{ listing.finding.summary }}">{{ self::markdown(listing.finding) }}</failure>
      {%- endif %}
    </testcase>
    {%- endfor %}
  </testsuite>
</testsuites>
