-- Makes TraceFlow's database and its two roles on PostgreSQL 17 or newer. As a superuser:
--
--   APP_PASSWORD=... OWNER_PASSWORD=... psql -f provision.sql

\set ON_ERROR_STOP on
\getenv app_password APP_PASSWORD
\getenv owner_password OWNER_PASSWORD

BEGIN;
-- For DATABASE_URL. It owns nothing, so row-level security always binds it.
CREATE ROLE traceflow_app LOGIN PASSWORD :'app_password';
-- For DATABASE_ADMIN_URL. Migrations and backups must see every tenant's rows.
CREATE ROLE traceflow_owner LOGIN BYPASSRLS PASSWORD :'owner_password';
COMMIT;

CREATE DATABASE traceflow OWNER traceflow_owner TEMPLATE template0
    ENCODING 'UTF8' LOCALE 'C' LOCALE_PROVIDER builtin BUILTIN_LOCALE 'C.UTF-8';
REVOKE ALL ON DATABASE traceflow FROM PUBLIC;
GRANT CONNECT ON DATABASE traceflow TO traceflow_app;
ALTER DATABASE traceflow SET jit = off;
ALTER DATABASE traceflow SET random_page_cost = 1.1;
ALTER DATABASE traceflow SET work_mem = '16MB';

\connect traceflow
CREATE EXTENSION vector;
