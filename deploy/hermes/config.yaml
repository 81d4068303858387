# A Hermes Agent with TraceFlow's tools and nothing else. See docs/hermes.md.
model:
  provider: custom
  base_url: ${MODEL_URL}
  default: ${MODEL_NAME}
  api_key: ${MODEL_KEY}
  context_length: 64000 # The least that Hermes accepts. Left out, it is looked up on the internet.
mcp_servers:
  traceflow: # TraceFlow knows its own tools by this name.
    url: ${TRACEFLOW_MCP_URL}
    headers:
      Authorization: Bearer ${TRACEFLOW_HERMES_TOKEN}
platform_toolsets:
  api_server: [traceflow]
tools:
  tool_search: {enabled: "off"} # It would hide our tools behind three of its own.
agent:
  max_turns: 15
memory: {memory_enabled: false, user_profile_enabled: false}
curator: {enabled: false}
model_catalog: {enabled: false}
security: {allow_lazy_installs: false, tirith_enabled: false} # Each would download a program.
