# Two nodes, their database and a balancer. This file has never been run. See docs/deploy.md.
services:
  foreman:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 15s
    deploy:
      replicas: 2
    env_file: .env
    environment:
      PORT: 3000
      FACTORY_HOST: 0.0.0.0
      FACTORY_DATA_DIR: /data
      FACTORY_URL: ${FACTORY_URL:-http://localhost:3000}
      FACTORY_REPO: ${FACTORY_REPO:?Set FACTORY_REPO in .env}
      FACTORY_SECRET: ${FACTORY_SECRET:?Set FACTORY_SECRET in .env; try `openssl rand -hex 32`}
      FACTORY_ADMIN_PASSWORD: ${FACTORY_ADMIN_PASSWORD:?Set FACTORY_ADMIN_PASSWORD in .env}
      DATABASE_URL: postgres://foreman:${POSTGRES_PASSWORD}@postgres/foreman
    # The sandbox makes namespaces of its own, which Docker's defaults forbid.
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: foreman
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env; try `openssl rand -hex 16`}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=foreman]
      interval: 2s
      retries: 30

  balancer:
    image: caddy:2
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    configs: [{ source: caddyfile, target: /etc/caddy/Caddyfile }]
    depends_on: [foreman]

configs:
  caddyfile:
    content: |
      :3000 {
        reverse_proxy {
          dynamic a foreman 3000 {
            refresh 5s
          }
          lb_try_duration 5s
        }
      }

volumes:
  postgres:
