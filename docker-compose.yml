name: streamgsp

x-container: &container
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment: { LSLAPICFG: /etc/lsl_api.cfg }

x-lsl-config: &lsl-config ./docker/lsl_api.cfg:/etc/lsl_api.cfg:ro

x-simulator: &simulator
  <<: *container
  volumes: [*lsl-config]
  healthcheck: { disable: true }

services:
  service:
    <<: *container
    hostname: service
    # Each container is another machine to LSL, so its streams have to be named.
    command: sh /usr/local/bin/serve.sh --stream eeg --stream mocap
    ports: ["127.0.0.1:8000:8000", "127.0.0.1:5556:5556"]
    shm_size: 2gb
    volumes: [*lsl-config, "cache:/cache", "keys:/keys", "recordings:/recordings"]
    networks:
      default:
      lsl: { ipv4_address: 172.30.56.10 }

  # A fixed host name lets the service take a stream back from a new container.
  eeg:
    <<: *simulator
    hostname: eeg
    command: streamgsp simulate eeg --name eeg
    networks:
      lsl: { ipv4_address: 172.30.56.11 }

  mocap:
    <<: *simulator
    hostname: mocap
    command: streamgsp simulate mocap --name mocap
    networks:
      lsl: { ipv4_address: 172.30.56.12 }

networks:
  # LSL has no authentication, so its network has no way in or out.
  # Addresses are fixed because liblsl looks names up only once.
  lsl:
    internal: true
    ipam:
      config: [{ subnet: 172.30.56.0/24 }]

volumes:
  cache:
  keys:
  recordings:
