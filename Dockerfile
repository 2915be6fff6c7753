# Not 3.15: ezc3d and h5py, which read C3D and MATLAB files, have no build for it yet.
FROM python:3.14-slim

# The base image leaves out its bytecode, and every process would compile it anew.
RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir /source \
    && python -m compileall -q -x 'site-packages|/test/' /usr/local/lib/python3.14 \
    && useradd --uid 1000 --create-home streamgsp \
    && install -d -m 700 -o streamgsp -g streamgsp /cache /keys /recordings

USER streamgsp
WORKDIR /home/streamgsp
# Kernels are compiled for the processor that runs them, so at first use and not here.
ENV NUMBA_CACHE_DIR=/cache PYTHONUNBUFFERED=1
EXPOSE 8000 5556
HEALTHCHECK --interval=10s --timeout=5s --start-period=120s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"]

COPY docker/serve.sh /usr/local/bin/
CMD ["sh", "/usr/local/bin/serve.sh"]
