<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sparklance</groupId>
    <artifactId>spark-lance-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>spark-lance-bundle</artifactId>
  <description>The connector, the catalog and all they need beyond Spark, in one jar.</description>

  <dependencies>
    <!-- Optional, so that users of the bundle do not fetch its contents a second time. -->
    <dependency>
      <groupId>dev.sparklance</groupId>
      <artifactId>spark-lance-catalog</artifactId>
      <optional>true</optional>
    </dependency>
  </dependencies>

  <build>
    <finalName>spark-lance-bundle</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.5.1</version>
        <configuration>
          <!-- Otherwise the previous bundle is shaded again, and its stale classes win. -->
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>**/module-info.class</exclude>
                    <exclude>META-INF/DEPENDENCIES</exclude>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/proguard/**</exclude>
                    <exclude>META-INF/versions/**</exclude>
                  </excludes>
                </filter>
                <!-- lance-core implements these two; the rest is 78 MB of unused native code. -->
                <filter>
                  <artifact>org.apache.arrow:arrow-dataset</artifact>
                  <includes>
                    <include>org/apache/arrow/dataset/scanner/Scanner.class</include>
                    <include>org/apache/arrow/dataset/scanner/ScanTask.class</include>
                  </includes>
                </filter>
                <!-- lance-core has no library for Windows or for macOS on x86-64. -->
                <filter>
                  <artifact>org.apache.arrow:arrow-c-data</artifact>
                  <excludes>
                    <exclude>arrow_cdata_jni/x86_64/*.dll</exclude>
                    <exclude>arrow_cdata_jni/x86_64/*.dylib</exclude>
                  </excludes>
                </filter>
                <filter>
                  <artifact>net.java.dev.jna:jna</artifact>
                  <includes>
                    <include>com/**/*.class</include>
                    <include>com/sun/jna/darwin-aarch64/*</include>
                    <include>com/sun/jna/linux-aarch64/*</include>
                    <include>com/sun/jna/linux-x86-64/*</include>
                    <include>META-INF/AL2.0</include>
                  </includes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
