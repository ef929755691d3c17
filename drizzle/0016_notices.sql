ALTER TABLE "changes" ADD COLUMN "notices" jsonb;--> statement-breakpoint
ALTER TABLE "outbox" ADD COLUMN "sent_through" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "jobs" ADD COLUMN "notify" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "projects" ADD COLUMN "email" text;--> statement-breakpoint
ALTER TABLE "users" ADD COLUMN "notice_email" text;--> statement-breakpoint
ALTER TABLE "users" ADD COLUMN "time_zone" text;--> statement-breakpoint
CREATE INDEX "changes_by_addressee" ON "changes" USING gin ("notices" jsonb_path_ops) WHERE notices is not null;