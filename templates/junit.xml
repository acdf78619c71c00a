<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="mcpassay" time="{{ "{:.3}"|format(seconds) }}">
  {%- for suite in suites %}
  <testsuite name="{{ suite.name }}" tests="{{ suite.cases.len() }}" failures="{{ suite.count("failure") }}" errors="{{ suite.count("error") }}" skipped="{{ suite.count("skipped") }}">
    {%- for case in suite.cases %}
    <testcase classname="{{ case.class }}" name="{{ case.name }}"
      {%- if let Some(problem) = case.problem %}>
      <{{ problem.element }} message="{{ problem.message }}">{{ problem.details }}</{{ problem.element }}>
    </testcase>
      {%- else %}/>
      {%- endif %}
    {%- endfor %}
  </testsuite>
  {%- endfor %}
</testsuites>
