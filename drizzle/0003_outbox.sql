CREATE TABLE "outbox" (
	"lease" text COLLATE "C" NOT NULL,
	"kind" text COLLATE "C" NOT NULL,
	"user_name" text COLLATE "C" NOT NULL,
	"seq" bigint NOT NULL,
	"time" timestamp with time zone NOT NULL,
	"gist" text,
	"due_at" timestamp with time zone,
	"quiet_until" timestamp with time zone,
	"failures" bigint NOT NULL,
	"last_error" text,
	CONSTRAINT "outbox_lease_kind_user_name_pk" PRIMARY KEY("lease","kind","user_name")
);
--> statement-breakpoint
CREATE INDEX "outbox_due" ON "outbox" USING btree ("due_at") WHERE "outbox"."due_at" is not null;