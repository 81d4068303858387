FROM openclaw/openclaw:2026.9.6
# Copied, because OpenClaw refuses a plugin that belongs to another user, as a mounted one may.
COPY . /opt/traceflow
ENV OPENCLAW_CONFIG_PATH=/opt/traceflow/openclaw.json \
    OPENCLAW_CONFIG_READONLY=1 \
    TRACEFLOW_PLUGIN=/opt/traceflow/plugin
CMD ["openclaw", "gateway", "--bind", "lan", "--port", "18789"]
