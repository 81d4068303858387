FROM python:3.11-slim-bookworm
# The bare package has neither MCP nor the API server.
RUN pip install --no-cache-dir 'hermes-agent[mcp]==0.19.0' aiohttp==3.14.1 \
    && useradd --create-home --uid 10002 hermes
USER hermes
ENV HERMES_HOME=/home/hermes API_SERVER_HOST=0.0.0.0
WORKDIR /home/hermes
COPY --chown=hermes config.yaml .
EXPOSE 8642
CMD ["sh", "-c", "hermes config set model.default \"$MODEL_NAME\" && exec hermes gateway"]
