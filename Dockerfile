FROM python:3.12-slim AS build
WORKDIR /src
RUN python -m venv /opt/anteproof
COPY requirements.txt pyproject.toml README.md known_hashes.toml ./
COPY shared_scoring shared_scoring
COPY runner runner
COPY server server
# As constraints, the pins bring in none of the development tools.
RUN /opt/anteproof/bin/pip install --no-cache-dir --constraint requirements.txt .

FROM python:3.12-slim
RUN useradd --uid 10001 --create-home anteproof && install -d -o anteproof -g anteproof /data
COPY --from=build /opt/anteproof /opt/anteproof
ENV PATH=/opt/anteproof/bin:$PATH
USER 10001
VOLUME /data
EXPOSE 3001
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 3001); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["server", "serve", "--host", "0.0.0.0", "--port", "3001", "--data-dir", "/data"]
